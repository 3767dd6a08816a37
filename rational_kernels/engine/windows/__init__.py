"""Kernels that are a sum over pairs of windows: K(x, y) = Σ G(u, v) for u in x and v in y.

`shape` finds the window in a transducer and `form` turns it into G. `tables` multiplies by G over a
small alphabet, and `lanes` compares windows directly over any.
"""
