"""The public API is whole and documented, and its examples run."""

import doctest
import inspect
import pkgutil
import re
from importlib import import_module

import pytest

import cemcore.workspace
from cemcore import Workspace
from tests.conftest import ROOT

METHODS = {name: method for name, method in inspect.getmembers(Workspace, callable) if not name.startswith("_")}
MODULES = [import_module(f"cemcore.workspace.{each.name}") for each in pkgutil.iter_modules(cemcore.workspace.__path__)]
FUNCTIONS = [(module, each) for module in MODULES for _, each in inspect.getmembers(module, inspect.isfunction)]


def parameters(function):
    return list(inspect.signature(function).parameters)


def test_every_method_has_a_docstring_with_its_parameters():
    for name, method in METHODS.items():
        text = inspect.getdoc(method) or ""
        assert re.fullmatch(r"[A-Z].*\.", text.partition("\n")[0]), f"{name} needs a sentence that says what it does"
        described = re.findall(r"^    (\w+): ", text, re.MULTILINE)
        assert sorted(described) == sorted(parameters(method)[1:]), f"{name} must list its parameters under Args"


def test_the_manual_lists_the_public_methods_and_no_others():
    page = (ROOT / "docs" / "cli-and-python.md").read_text(encoding="utf-8")
    table = page.partition("| For | Methods |")[2].partition("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", table)) == set(METHODS)


def test_every_function_of_self_is_a_method_under_its_own_name():
    written = {function for _, function in FUNCTIONS if parameters(function)[:1] == ["self"]}
    assert {function.__name__ for function in written if METHODS.get(function.__name__) is not function} == set()


def test_no_part_inherits_from_another_or_borrows_what_is_private():
    classes = {Workspace, *(each for module in MODULES for _, each in inspect.getmembers(module, inspect.isclass))}
    assert [each for each in classes if any("cemcore.workspace" in b.__module__ for b in each.__mro__[1:])] == []
    assert [name for name in vars(Workspace) if re.match(r"_[a-z]", name)] == []
    borrowed = [each for module, each in FUNCTIONS if each.__name__[0] == "_" and each.__module__ != module.__name__]
    assert borrowed == []


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, method in METHODS.items() if ">>>" in (method.__doc__ or "")])
def test_the_examples_run(name, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(METHODS[name].__doc__, {"workspace": demo}, name, None, None)
    assert doctest.DocTestRunner().run(example).failed == 0
