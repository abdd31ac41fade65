"""The exceptions that a check raises. `pcalib.checks` exports them."""


class CheckFailed(AssertionError):
    """The claim is false."""


class Undecided(Exception):
    """The claim could be neither proved nor refuted."""
