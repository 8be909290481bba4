import pytest

from alauc.present.parameters import check_parameters, checked, declared_types

CELL = """
n = 15  # a comment with = in it
gamma = 0.25
flag = True
sizes = [50, 100]
label = "y"
positive: str | None = None
max_folds = None  # type: int|None  run only this many
width: float | str = "scale"
posteriors: Literal["true", "estimated"] = "estimated"
datasets = ["vote"]
rival_samplers: list[str] = list(NAMES)
"""
TYPES = declared_types(CELL)


@pytest.mark.parametrize(
    "name, given, expected",
    [
        ("n", "010", 10),
        ("gamma", 1, 1.0),
        ("gamma", "1e-3", 0.001),
        ("flag", "false", False),
        ("sizes", "[15,100]", [15, 100]),
        ("sizes", "15, 100", [15, 100]),
        ("sizes", 15, [15]),
        ("label", "007", "007"),
        ("label", "a: [b", "a: [b"),
        ("label", 1, "1"),
        ("positive", "no", "no"),
        ("positive", "None", "None"),
        ("positive", None, None),
        ("max_folds", "2", 2),
        ("width", "0.5", 0.5),
        ("width", "2", 2.0),
        ("width", 2, 2.0),
        ("width", "scale", "scale"),
        ("posteriors", "true", "true"),
        ("posteriors", True, "true"),
        ("datasets", "vote,colic", ["vote", "colic"]),
        ("datasets", "['vote']", ["vote"]),
    ],
)
def test_values_take_their_declared_type(name, given, expected):
    once = checked({name: given}, TYPES)
    assert repr(once[name]) == repr(expected)
    assert repr(checked(once, TYPES)) == repr(once)  # the command checks them, then the kernel does


@pytest.mark.parametrize(
    "name, given, message",
    [
        ("gama", 1, "Did you mean 'gamma'.*Choose from: n, gamma, flag"),
        ("n", "many", "n must be a whole number, not 'many'"),
        ("n", 1.5, "whole number"),
        ("n", True, "whole number"),
        ("n", None, "whole number"),
        ("flag", "maybe", "true or false"),
        ("sizes", "15,x", "each item a whole number"),
        ("max_folds", "all", "a whole number or None"),
        ("posteriors", "exact", "one of true, estimated"),
        ("datasets", "vote,colik", "Unknown data set 'colik'. Did you mean 'colic'"),
        ("datasets", "", "datasets is empty"),
        ("rival_samplers", ["estuac"], "Unknown sampler 'estuac'.*closest"),
    ],
)
def test_bad_values_are_refused_with_the_choices(name, given, message):
    with pytest.raises(ValueError, match=message):
        checked({name: given}, TYPES)


def test_in_a_kernel_injected_values_are_converted_in_place():
    namespace = {"In": ["", CELL, '# Parameters\nflag = "false"\n', "check_parameters()"], "flag": "false"}
    check_parameters(namespace)
    assert namespace["flag"] is False


def test_names_edited_in_jupyter_are_checked_but_functions_pass():
    check_parameters({"samplers": ["random", len]})
    with pytest.raises(ValueError, match="Unknown data set 'iris'"):
        check_parameters({"dataset": "iris"})


def test_one_name_typed_in_jupyter_is_a_list_of_one():
    namespace = {"datasets": "vote", "samplers": "closest, rar(tie_break=margin, true_labels=false)"}
    check_parameters(namespace)
    assert namespace == {
        "datasets": ["vote"],
        "samplers": ["closest", "rar(tie_break=margin, true_labels=false)"],
    }
