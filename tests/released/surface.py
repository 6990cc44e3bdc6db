"""Listing what Cutline offers: Python names, commands and HTTP routes."""

import dataclasses
import inspect
import pkgutil
import typing

import pytest
import typer

from cutline.cli.app import app
from tests.released.stored import use_fakes, web_app


def python_name(path):
    """A name's parameters, if it can be called, and its fields and members, if it is a class."""
    found = pkgutil.resolve_name(path)
    facts = {}
    if inspect.isclass(found):
        fields = [field.name for field in dataclasses.fields(found)] if dataclasses.is_dataclass(found) else []
        facts["fields"] = list(_fields(found)) if fields else []
        facts["members"] = [name for name in dir(found) if name[0] != "_" and name not in fields]
    if inspect.isfunction(found) or (inspect.isclass(found) and not issubclass(found, Exception)):
        parameters = inspect.signature(found).parameters.values()
        named = [it for it in parameters if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)]
        facts["positional"] = [it.name for it in named if it.kind != it.KEYWORD_ONLY]
        facts["keywords"] = [it.name for it in named if it.kind != it.POSITIONAL_ONLY]
        facts["required"] = [it.name for it in named if it.default is it.empty]
    return facts


def _fields(kind, prefix=""):
    """With those of the values that it lists, such as `concepts.name`, whose own classes need not be public."""
    for field in dataclasses.fields(kind):
        yield prefix + field.name
        for inner in filter(dataclasses.is_dataclass, typing.get_args(field.type)):
            yield from _fields(inner, f"{prefix}{field.name}.")


def commands(command=None, name="cutline"):
    """Each command's flags, and each choice that a flag or an argument has."""
    command, words = command or typer.main.get_command(app), []
    arguments = [it for it in command.params if it.param_type_name == "argument"]
    for parameter in command.params:
        is_argument = parameter in arguments
        names = [f"<{arguments.index(parameter) + 1}>"] if is_argument else parameter.opts + parameter.secondary_opts
        choices = [getattr(choice, "value", choice) for choice in parameter.type_descriptor.choices or ()]
        words += [*names, *(f"{names[0]} {choice}" for choice in choices)]
    found = {name: words}
    for word, subcommand in getattr(command, "commands", {}).items():
        found |= commands(subcommand, f"{name} {word}")
    return found


def routes(results):
    """The routes of both servers, and the fields of the API's form. `results` is a run to review."""
    from fastapi.routing import iter_route_contexts

    with pytest.MonkeyPatch.context() as patch:
        use_fakes(patch)
        apps = {"serve": web_app("serve"), "review": web_app(f"review {results}")}
    found = {
        name: sorted(f"{method} {it.path}" for it in iter_route_contexts(served.routes) for method in it.methods or ())
        for name, served in apps.items()
    }
    schema = apps["serve"].openapi()
    form = schema["paths"]["/v1/captions"]["post"]["requestBody"]["content"]["multipart/form-data"]["schema"]["$ref"]
    return found | {"POST /v1/captions": list(schema["components"]["schemas"][form.rpartition("/")[2]]["properties"])}
