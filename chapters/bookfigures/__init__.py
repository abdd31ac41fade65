"""Figures that serve one page of the book. They are not part of the `pcalib` wheel.

A notebook in `chapters/` imports this package from its working directory.
"""
