"""The features route: Φ(x, z) = T(x, z), listed by a walk over the trie of T's outputs."""
