"""A released line of public_interface.txt never changes. `python -m tests.test_public_interface` prints today's."""

import contextlib
import inspect
import io
import json
import tempfile
from pathlib import Path

import torch

import dglpool
from dglpool._presets import MODELS
from dglpool.cli import build_parser, main
from tests.support.graphs import path
from tests.support.runs import quick_fit


def signature_lines(name, function):
    """A line for each parameter, so that adding one changes no other."""
    yield name
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, parameter in enumerate(parameters):
        place = position if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else "*"
        yield f"{name} {place} {parameter.replace(annotation=parameter.empty)}"


def python_lines():
    for home in dglpool, dglpool.ops, dglpool.nn, dglpool.models, dglpool.viz:
        for name in home.__all__:
            value, full = getattr(home, name), f"{home.__name__}.{name}"
            if inspect.isfunction(value) or (inspect.isclass(value) and issubclass(value, torch.nn.Module)):
                yield from signature_lines(full, value)
            own = [vars(base) for base in getattr(value, "__mro__", ()) if base.__module__.startswith("dglpool")]
            members = {key for each in own for key in (*each, *each.get("__annotations__", ())) if key[0] != "_"}
            for key in sorted(members):
                member = getattr(value, key, None)
                yield from signature_lines(f"{full}.{key}", member) if inspect.isfunction(member) else [f"{full}.{key}"]
    for name in dglpool.ops.__all__:
        yield from (
            f"torch.ops.dglpool.{name} {i} {each.name}"
            for i, each in enumerate(getattr(torch.ops.dglpool, name).default._schema.arguments[:5])
        )


def attribute_lines():
    model = quick_fit(epochs=1)
    for each in model, dglpool.nn.AttPool(1)(path(2), torch.ones(2, 1)):
        yield from (f"{type(each).__name__}.{key}" for key in vars(each) if key[0] != "_")
    yield from (f"predict column {name}" for name in model.predict([path(2)]))


def flag_lines():
    for command, parser in build_parser()._subparsers._group_actions[0].choices.items():
        yield from (f"dglpool {command} {flag}" for action in parser._actions for flag in action.option_strings)
    yield from (f"--model {name} --preset {preset}" for name in MODELS for preset in MODELS[name].presets)


def key_lines(where, value):
    if isinstance(value, list) and value:
        yield from key_lines(f"{where}[]", value[0])
    for key, inner in (
        value.items()
        if isinstance(value, dict) and not where.endswith(("classes", "weights", "options", "self_tests"))
        else ()
    ):
        yield f"{where}.{key}"
        yield from key_lines(f"{where}.{key}", inner)


def json_lines(folder):
    quick = "cliques --epochs 1 --hidden 4 --batch-size 500"
    commands = [
        f"train {quick} --out {folder}/m",
        f"cv {quick} --folds 2 --out {folder}/cv",
        f"predict {folder}/m cliques",
    ]
    for command in *commands, f"explain {folder}/m cliques", "info cliques", "doctor":
        with contextlib.redirect_stdout(io.StringIO()) as out:
            main([*command.split(), "--json"])
        yield from key_lines(f"json {command.split()[0]}", json.loads(out.getvalue()))


def todays_lines():
    with tempfile.TemporaryDirectory() as folder:
        return [*python_lines(), *attribute_lines(), *flag_lines(), *json_lines(folder)]


def test_the_public_interface_is_the_pinned_one():
    assert set(todays_lines()) == set(Path(__file__).with_name("public_interface.txt").read_text().splitlines())


if __name__ == "__main__":
    print(*todays_lines(), sep="\n")
