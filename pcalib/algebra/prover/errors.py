"""The exceptions that end an attempt at a proof."""


class ContradictionError(ValueError):
    """No values satisfy the hypotheses."""

    def __init__(self) -> None:
        super().__init__("The hypotheses contradict each other.")


class UndefinedError(ArithmeticError):
    """A divisor is zero under the hypotheses."""


class StepLimitError(RuntimeError):
    """The prover has used all the steps that one claim is allowed."""


class StepCounter:
    """Bounds the work on one claim, with the same outcome on every machine.

    >>> StepCounter(2).count_steps(3)
    Traceback (most recent call last):
    pcalib.algebra.prover.errors.StepLimitError
    """

    def __init__(self, limit: int) -> None:
        self.remaining = limit

    def count_steps(self, step_count: int = 1) -> None:
        self.remaining -= step_count
        if self.remaining < 0:
            raise StepLimitError
