"""The type of a column, which annotates each array in the generated `v1._arrays`."""

from typing import NamedTuple


class Column(NamedTuple):
    """Each row has `shape` numbers of `dtype`. A matrix is stored column by column."""

    dtype: str
    shape: tuple[int, ...] = ()
    for_each: str | None = None  # What a row repeats those for, such as "bone".
    packable: bool = False  # The block's `rotation_format` applies.
