"""What a transducer can compute about inputs, and the planner that chooses how."""
