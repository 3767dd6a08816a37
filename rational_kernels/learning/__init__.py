"""Estimators and transformers, and the one routine that fits them."""
