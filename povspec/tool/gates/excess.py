"""When a file has too many of some kind of answer for chance or slips to explain."""

import math

FEWEST_ODD_ANSWERS = 10  # fewer are slips, however short the file
LARGE_FILE = 200  # households, from which a column is judged as a whole


def clearly_over(count: int, households: int, share: float) -> bool:
    """Whether a count exceeds a share by more than two binomial standard errors.

    With n households and share p, the test is count > np + 2 sqrt(np(1 - p)). A count under
    `FEWEST_ODD_ANSWERS` never passes.
    """
    if count < FEWEST_ODD_ANSWERS:
        return False
    mean = min(share, 1) * households
    standard_error = math.sqrt(mean * (1 - mean / households))
    return count > mean + 2 * standard_error
