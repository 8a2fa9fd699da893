"""An explanation's way into the fields of a frame's blob, and back."""

from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from edatui.core.arrays import Array
from edatui.core.explanation import MOST_TABLES, UNUSED, Explanation, Kind, Table
from edatui.session.codec import narrowed

#: The least that float16 holds to three digits, and the most that float32 holds to the unit.
_LEAST_HALF, _MOST_SINGLE = 2.0**-14, 2.0**24


class _Heading(BaseModel):
    model_config = ConfigDict(defer_build=True)

    title: str
    kind: Kind
    note: str
    columns: list[str]


class _Contents(BaseModel):
    model_config = ConfigDict(defer_build=True)

    tables: list[_Heading] = Field(max_length=MOST_TABLES)
    divergence: float | None


def explanation_fields(explanation: Explanation | None) -> dict[str, Any]:
    if explanation is None:
        return {}
    headings, fields = [], {}
    for index, table in enumerate(explanation.tables):
        names = list(table.columns)
        headings.append(
            {"title": table.title, "kind": table.kind, "note": table.note, "columns": names}
        )
        alike = (table.positions == table.positions[:1]).all()
        fields[f"positions:{index}"] = narrowed(table.positions[: 1 if alike else None] - UNUSED)
        fields[f"symbols:{index}"] = table.symbols.astype(np.int8)
        for place, column in enumerate(table.columns.values()):
            fields[f"column:{index}:{place}"] = column.astype(_fewest_bytes(column, table.kind))
    return fields | {"explanation": {"tables": headings, "divergence": explanation.divergence}}


def _fewest_bytes(column: Array, kind: Kind) -> type:
    """Probabilities keep three digits, and other numbers seven or more."""
    sizes = np.abs(column[column != 0])
    least, most = sizes.min(initial=1), sizes.max(initial=1)
    if kind in ("shares", "conditional") and least >= _LEAST_HALF and most <= 1:
        return np.float16
    return np.float32 if least * _MOST_SINGLE**4 > 1 and most < _MOST_SINGLE else np.float64


def explanation_from(fields: dict[str, Any]) -> Explanation | None:
    if "explanation" not in fields:
        return None
    contents = _Contents.model_validate(fields["explanation"])
    tables = [
        Table(
            heading.title,
            np.broadcast_to(
                fields[f"positions:{index}"].astype(np.int64) + UNUSED,
                fields[f"symbols:{index}"].shape,
            ),
            fields[f"symbols:{index}"].astype(np.int64),
            {
                name: fields[f"column:{index}:{place}"].astype(np.float64)
                for place, name in enumerate(heading.columns)
            },
            heading.kind,
            heading.note,
        )
        for index, heading in enumerate(contents.tables)
    ]
    return Explanation(tables, contents.divergence)
