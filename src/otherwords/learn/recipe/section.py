"""What every table of settings is made of."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    def refuse_idle(self, keys: Iterable[str], reason: str) -> None:
        """None of these may differ from its default, as none would have any effect."""
        fields = type(self).model_fields
        for key in keys:
            if key in fields and getattr(self, key) != fields[key].default:
                raise ValueError(f"`{key}` does nothing {reason}; remove it")
