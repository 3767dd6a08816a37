"""Small problems and a kernel object for testing the solvers."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel


def blobs(n=300, n_classes=2, seed=0):
    """Overlapping Gaussian classes in five dimensions."""
    random = np.random.default_rng(seed)
    codes = random.permutation(n) % n_classes
    return random.normal(size=(n_classes, 5))[codes] + random.normal(size=(n, 5)), codes


class Gaussian:
    """A kernel object that records the shape of each block it is asked for."""

    def __init__(self):
        self.blocks = []

    def gram(self, X, Y=None):
        block = rbf_kernel(X, Y, gamma=0.2)
        self.blocks.append(block.shape)
        return block

    def diagonal(self, X):
        return np.ones(len(X))
