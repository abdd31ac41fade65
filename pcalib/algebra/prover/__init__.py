"""The internals of `pcalib.algebra.proof`. Each module imports only those above it.

| module | job |
|---|---|
| `errors` | the exceptions that end an attempt |
| `linear` | linear equations and inequalities over the rationals |
| `indices` | what is known about sizes and indices |
| `terms` | products summed over indices, and pattern matching on them |
| `canonical` | one name for sums that differ only in their indices |
| `ranges` | Kronecker deltas and the limits of sums |
| `lemmas` | hypotheses as sums of terms, and as rewrite rules |
| `polynomials` | SymPy's polynomial algebra, with each sum as one variable |
| `matrix_functions` | inverses, roots and determinants |
| `expansion` | any entry of a formula as a list of terms |
| `statements` | definitions, and the hypotheses that the notation implies |
| `normalizer` | normal forms under the rewrite rules |
| `signs` | signs that follow from the structure of a formula |
| `search` | the instances of the hypotheses that bear on a goal |
| `certificates` | linear combinations of those instances |
| `consequences` | derived hypotheses, and goals that imply a goal |
| `engine` | one attempt at a proof, with case splits |
| `construction` | the prover for a list of hypotheses |

Every step preserves a value or derives a true statement, so a proof is sound, while
a failure to find one says nothing about the claim.
"""
