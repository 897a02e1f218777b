"""The notebook forms of TensorInfo, Status, Window and a kernel."""

import html
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acl_py as acl
from acl_py import TensorInfo, Window
from acl_py.display.picture import FAINT, PALE_BLUE, SAND, abridge
from acl_py.testing import tensor_infos

EXAMPLE = acl.ScatterKernel.cases.example
HOSTILE = "<script>alert('x')</script>"


def cells(markup):
    """The fill and text of each cell in a view's picture, which must be well-formed."""
    source = re.search(r'src="data:image/svg\+xml,([^"]*)"', markup)[1]
    shapes = list(ElementTree.fromstring(unquote(source)).iter())
    return [
        (shape.get("fill"), after.text if after.get("fill") else None)
        for shape, after in zip(shapes, [*shapes[1:], shapes[-1]], strict=True)
        if shape.tag.endswith("rect")
    ]


def text(markup):
    return html.unescape(re.sub(r'<(?:"[^"]*"|[^>"])*>', "", markup))


def test_padding_is_drawn_where_it_lies():
    info = TensorInfo((2, 2), "int8", padding=((0, 0), (1, 0)), offset=10)
    fills = [SAND, PALE_BLUE, PALE_BLUE] * 2
    assert cells(info._repr_html_()) == [(fill, str(10 + at)) for at, fill in enumerate(fills)]


@given(st.lists(st.integers(1, 2), max_size=4).flatmap(lambda s: tensor_infos(tuple(s), "int8")))
def test_each_element_shows_its_address(info):
    start, shape, strides, _ = info.region
    addresses = [start + np.dot(index, strides).astype(int) for index in np.ndindex(shape)]
    drawn = [int(label) for fill, label in cells(info._repr_html_()) if fill == PALE_BLUE]
    assert sorted(drawn) == sorted(addresses)


@pytest.mark.parametrize(
    "subject",
    [
        TensorInfo((100,) * 8, "int8", padding=[(50, 60)] * 8),
        TensorInfo((2**62,), "int8"),
        TensorInfo((None, 3, None), "int8", padding=[(10**9, 1)] * 3),
        TensorInfo((None, 2), "int8", strides=(-1, 0)),
        Window([(5, 10**12, 7)] * 8),
        Window([(10**9, None, 10**6), (0, None, 1)]),
        Window([]),
    ],
    ids=repr,
)
def test_large_and_dynamic_shapes_are_abridged(subject):
    assert 0 < len(cells(subject._repr_html_())) < 400


def test_an_empty_tensor_has_no_picture():
    assert "<img" not in TensorInfo((3, 0), "int8")._repr_html_()
    assert "empty" in Window([(0, 3, 1), (0, 0, 1)])._repr_html_()


def test_abridging_keeps_both_sides_of_each_boundary():
    assert abridge(0, 100, [50], 10) == [0, 1, None, 48, 49, 50, 51, None, 98, 99]


def test_a_window_shows_its_steps_its_tail_and_what_it_leaves_out():
    view = Window([(2, 13, 4)]).over((14,))
    fills = [fill for fill, _ in cells(view)]
    assert fills[:2] + fills[10:] == [FAINT, FAINT, SAND, SAND, SAND, FAINT]
    assert fills[2:10] == [fills[2]] * 4 + [PALE_BLUE] * 4
    assert "2 steps and a tail of 3" in text(view)
    with pytest.raises(ValueError, match="1 axes"):
        Window([(0, 1, 1)]).over((2, 2))


def test_a_status_lists_each_rule_with_its_values():
    config = EXAMPLE.replace(indices=TensorInfo((6, 3), "int64"), profile="acl")
    shown = text(config.validate()._repr_html_())
    assert shown.startswith("refused")
    assert all(rule.id in shown for rule in config.schema().rules("acl"))
    assert re.search(r"✗ scatter.index-length.*k=3, dst.rank=2.*✗ acl.scatter.index-dtype", shown)
    assert "· scatter.updates-shapenot checked" in shown
    assert "✓ scatter.updates-dtypeupdates.dtype == dst.dtypeupdates.dtype='float32'" in shown
    assert "indices.dtype: int64 → int32" in shown


def test_a_kernel_gives_the_reason_for_each_variant():
    kernel = acl.ScatterKernel.from_config(EXAMPLE)
    shown, explanation = text(kernel._repr_html_()), kernel.explain()
    assert f"{explanation.variant}chosen" in shown
    assert all(reason in shown for reason in explanation.reasons.values())
    hostile = attrs.evolve(
        explanation, device=HOSTILE, variant=HOSTILE, capable=(), reasons={HOSTILE: HOSTILE}
    )._repr_html_()
    assert "<script" not in hostile
    assert text(hostile).count(HOSTILE) == 3


def test_users_text_is_escaped():
    markup = EXAMPLE.replace(reduction=HOSTILE, profile=HOSTILE).validate()._repr_html_()
    assert "<script" not in markup
    assert HOSTILE in text(markup)
