"""Measuring and tuning sequence estimators on held-out data."""
