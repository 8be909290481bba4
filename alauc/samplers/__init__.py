"""Samplers beyond the paper's, every sampler by name, and batches."""
