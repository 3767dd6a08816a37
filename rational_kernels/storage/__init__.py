"""Models, kernels and Gram matrices as files and as text."""
