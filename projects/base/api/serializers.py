"""Serializers and fields that the routes of several packages build on."""

from typing import Any, TypeVar

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Model
from rest_framework import serializers

from projects.db.storable import storable_text
from projects.models import Project

Row = TypeVar("Row", bound=Model)


class StrictSerializer(serializers.Serializer[Any]):
    """A body in which a misspelt field is an error. Read-only fields are let by, so that a reply can be sent back."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := [name for name in data if name not in self.fields][:20]):
            known = ", ".join(name for name, field in self.fields.items() if not field.read_only)
            raise serializers.ValidationError({name: [f"No such field. There are: {known}."] for name in unknown})
        return super().to_internal_value(data)


class SavingSerializer(StrictSerializer, serializers.ModelSerializer[Row]):
    """Saves its row with `store`, which calls the same function as the console does."""

    def store(self, row: Row) -> Row:
        raise NotImplementedError

    def create(self, given: dict[str, Any]) -> Row:
        return self.update(self.Meta.model(), given)  # type: ignore[misc]

    def update(self, row: Row, given: dict[str, Any]) -> Row:
        for name, value in given.items():
            setattr(row, name, value)
        return self.store(row)


class QuerySerializer(serializers.Serializer[Any]):
    """A query's parameters. Their text is taken as it was given, with any spaces around it."""

    def get_fields(self) -> Any:
        fields = super().get_fields()
        for field in fields.values():
            if isinstance(field, serializers.CharField):
                field.trim_whitespace = False
        return fields


class NameField(serializers.SlugRelatedField[Any]):
    """A row by its name, or by another `slug_field`."""

    def __init__(self, slug_field: str = "name", **kwargs: Any) -> None:
        super().__init__(slug_field, **kwargs)

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, str):
            raise serializers.ValidationError(f"Give its {self.slug_field}, as text.")
        rows: Any = self.get_queryset()
        try:
            return rows.get(**{str(self.slug_field): storable_text(data)})
        except ObjectDoesNotExist:
            what = rows.model._meta.verbose_name
            raise serializers.ValidationError(
                f"There is no {what} with the {self.slug_field} {data[:200]!r}."
            ) from None


class ProjectField(NameField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__("slug", **{"queryset": Project.objects.all()} | kwargs)


class NumberField(serializers.IntegerField):
    """A version's number, or a count, that both databases can hold."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=2**31 - 1, **kwargs)
