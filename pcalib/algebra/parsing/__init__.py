"""Read formulas from text. The input is parsed, never evaluated as Python.

`tokens` splits the text and `syntax` holds the grammar. `interpreter` builds a formula,
with `names`, `products` and `operators`. `context` reads declarations and chains.
"""
