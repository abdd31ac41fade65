"""Exact values for the symbols of a claim that satisfy its hypotheses.

This package shares no logic with the prover: it multiplies matrices of fractions.
Construction is heuristic, but every instance is verified against every hypothesis and
declaration before it is used, so a weak heuristic can only lose instances.
"""
