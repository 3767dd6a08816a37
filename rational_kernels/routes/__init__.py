"""The ways from a transducer and batches of inputs to kernel values."""
