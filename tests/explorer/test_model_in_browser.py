"""`acl-py explore MODEL.onnx` in Chromium, on 3,000 nodes."""

import onnx
import pytest
from playwright.sync_api import expect

from tests.explorer.browser import chromium, notebook_page, served
from tests.onnx.support import model

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=window.ran=1>"


def network():
    """A thousand residual blocks, of which two scatter by int64 indices, which ACL refuses."""
    lines = []
    for at in range(1000):
        middle = f"ScatterND(a{at}, ids, a{at})" if at in (400, 900) else f"Relu(a{at})"
        lines += [
            f"a{at} = MatMul(x{at}, w)",
            f"b{at} = {middle}",
            f"x{at + 1} = Add(b{at}, x{at})",
        ]
    made = model("float[n, 4] x0, float[4, 4] w, int64[2, 1] ids", "\n".join(lines), "x1000")
    made.graph.node[2701].name = made.graph.output[0].name = made.graph.node[-1].output[0] = MARKUP
    return made


def test_the_refused_nodes_are_found_and_a_click_fills_the_form(tmp_path):
    onnx.save(network(), path := tmp_path / "deep.onnx")
    with (
        served(tmp_path, path, "--profile", "acl", "--shape", "x0=2,4") as address,
        chromium() as browser,
        notebook_page(browser, address) as page,
    ):
        picture, details = page.locator(".acl-picture"), page.locator(".acl-node")
        current, count = picture.locator("[aria-current]"), picture.locator(".acl-count")
        expect(picture.locator("[data-verdict]")).to_have_count(3000)
        expect(current.locator("text")).to_have_text("✗ ScatterND")
        expect(current).to_be_in_viewport()
        expect(count).to_have_text("1 of 2")
        expect(page.locator(".acl-verdict-acl")).to_contain_text("refused")
        expect(page.locator(".acl-indices-dtype select")).to_have_value("int64")

        picture.locator("[aria-label=Next]").click()
        expect(details).to_contain_text(f"Node 2701: ScatterND{MARKUP}")
        expect(current).to_be_in_viewport()

        picture.locator("g:has(+ [aria-current])").click()
        expect(details).to_contain_text("Node 2700: MatMul")
        expect(page.locator(".acl-op select")).to_have_value("matmul")
        expect(page.locator(".acl-lhs-shape input")).to_have_value("2, 4")

        picture.locator("input").fill("<IMG")
        expect(count).to_have_text("1 found")
        picture.locator("input").press("Enter")
        expect(details).to_contain_text("Node 2701")

        height = current.bounding_box()["height"]
        picture.locator("[aria-label='Zoom out']").click()
        assert current.bounding_box()["height"] == pytest.approx(height / 2, abs=3)
        expect(current).to_be_in_viewport()

        picture.locator(".acl-overview").click(position={"x": 5, "y": 400 * 0.4 + 2})
        expect(details).to_contain_text("Node 1201: ScatterND")
        expect(current).to_be_in_viewport()
        expect(picture.locator("title", has_text=f"output {MARKUP}")).to_have_count(1)
        assert page.locator(".acl-model img").count() == 0
        assert page.evaluate("window.ran") is None
