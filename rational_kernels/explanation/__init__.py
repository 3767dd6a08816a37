"""What a trained model has learned, and why it decides as it does."""
