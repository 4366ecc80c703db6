from typing import Literal, SupportsIndex

Mode = Literal["exact", "pairwise", "kahan", "double", "naive"]
Axis = SupportsIndex | tuple[SupportsIndex, ...]
