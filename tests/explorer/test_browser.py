"""The explorer in Chromium, served by `acl-py explore`, and used as a person would."""

import http.client
import json
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import acl_py as acl
from acl_py.cli import main
from tests.explorer.browser import (
    ROOT,
    TOUR,
    chromium,
    explorers_cell,
    notebook_page,
    run_cell,
    served,
    shorten_tour,
)

pytestmark = pytest.mark.slow

SCATTER = acl.ScatterKernel.cases.example.to_dict()
TOP_K = acl.TopKKernel.cases.example.to_dict()
PADDING = "(0, 0), (0, 2)"


class User:
    def __init__(self, page):
        self.page, self.explorer = page, page.locator(".acl-explorer")
        self.tab = self.explorer.locator(".acl-page:visible")
        self.loaded = self.part("loaded")

    def part(self, name):
        return self.explorer.locator(f".acl-{name.replace('.', '-')}")

    def field(self, name):
        return self.part(name).locator("input, select, textarea")

    def type(self, name, text):
        self.field(name).fill(text)

    def choose(self, name, label):
        self.field(name).select_option(label=label)

    def switch(self, op, own_field):
        self.choose("op", op)
        expect(self.field(own_field)).to_be_visible()

    def open(self, title):
        self.explorer.get_by_role("tab", name=title).click()

    def run(self):
        self.open("Run")
        self.part("run").click()

    def load(self, document):
        self.open("Load")
        self.type("paste", json.dumps(document))
        self.part("load").click()

    def upload(self, name, content):
        self.open("Load")
        with self.page.expect_file_chooser() as chooser:
            self.explorer.get_by_role("button", name="Open a file").click()
        chooser.value.set_files({"name": name, "mimeType": "application/json", "buffer": content})

    def map(self, across, down):
        self.open("Map")
        self.choose("across", across)
        self.choose("down", down)
        expect(
            self.tab.locator(f"td[title^='{across} = '][title*=', {down} = ']").first
        ).to_be_visible()

    def apply(self, profile):
        return self.part(f"verdict-{profile}").get_by_role("button", name="Apply").first


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tour")
    shorten_tour(folder, "import shutil; shutil.rmtree('.acl_py', ignore_errors=True)\n")
    with served(folder) as address:
        yield address


@pytest.fixture(scope="module")
def page(browser, address):
    with notebook_page(browser, address) as page:
        yield page


@pytest.fixture
def user(page):
    page.set_viewport_size({"width": 1400, "height": 1400})
    run_cell(page)
    return User(page)


def test_the_printed_address_opens_the_tour_and_is_private(page, address):
    expect(page.locator(".jp-Notebook")).to_contain_text("explore()")
    expect(page.locator(".jp-Launcher")).to_be_hidden()
    assert urlsplit(address).hostname == "127.0.0.1"
    without_token = http.client.HTTPConnection(urlsplit(address).netloc)
    without_token.request("GET", "/api/contents")
    assert without_token.getresponse().status == 403
    without_token.close()


def test_padding_turns_acls_verdict_and_the_suggestion_turns_it_back(user):
    ours, theirs = user.part("verdict-ours"), user.part("verdict-acl")
    message = user.part("dst.padding").get_by_role("alert")
    expect(theirs).to_contain_text("accepted")
    user.field("dst.padding").press_sequentially("(0, 0), (0")
    expect(message).to_contain_text("(before, after) for each axis")
    user.field("dst.padding").press_sequentially(", 2)")
    expect(theirs).to_contain_text(re.compile("refused.*acl.scatter.padding"))
    expect(ours).to_contain_text("accepted")
    expect(message).to_be_hidden()
    user.apply("acl").click()
    expect(theirs).to_contain_text("accepted")
    expect(user.field("dst.padding")).to_have_value("")


def test_the_map_agrees_with_the_verdict_on_typed_strides(user):
    user.type("dst.strides", "6, 1")
    user.map("dst.shape[1]", "dst.shape[0]")
    rules = {4: "acl.scatter.padding", 6: None, 7: "tensor.dst-overlap"}
    cell = "td[title^='dst.shape[1] = {}, dst.shape[0] = 5']".format
    for size, rule in rules.items():
        if rule is None:
            expect(user.tab.locator(cell(size))).to_have_text("✓")
        else:
            expect(user.tab.locator(cell(size))).to_have_attribute("title", re.compile(rule))
    user.open("Rules")
    for size, rule in rules.items():
        user.type("dst.shape", f"5, {size}")
        expect(user.tab).to_contain_text(re.compile(f"^refused.*✗ {rule}" if rule else "^accepted"))


def test_the_maps_axes_stay_while_a_mapped_size_is_typed(user):
    user.map("dst.shape[1]", "reduction")
    user.type("dst.shape", "5, ")
    expect(user.tab).to_contain_text("no dst.shape[1]")
    user.field("dst.shape").press_sequentially("9")
    outlined = user.tab.locator("td[style*=outline]")
    expect(outlined).to_have_attribute("title", "dst.shape[1] = 9, reduction = add")
    expect(user.field("across")).to_have_value("dst.shape[1]")
    expect(user.field("down")).to_have_value("reduction")


def test_the_map_names_its_profile_and_has_no_label_none(user):
    user.open("Map")
    expect(user.tab).to_contain_text(re.compile("Verdicts of acl(?!_py)"))
    user.choose("profile", "acl_py")
    expect(user.tab).to_contain_text("Verdicts of acl_py")
    user.switch("search_sorted", "out_dtype")
    user.map("profile", "out_dtype")
    expect(user.tab.locator("table")).to_contain_text(re.compile("acl_py.*unset"))
    assert "None" not in user.tab.inner_text()


@pytest.mark.long
def test_edits_outlast_a_restart_of_the_server_and_of_the_kernel(browser, tmp_path):
    def is_live_and_edited(user):
        explorers_cell(user.page).scroll_into_view_if_needed()
        expect(user.field("dst.padding")).to_have_value(PADDING)
        expect(user.page.get_by_text("model not found")).to_be_hidden()
        user.switch("top_k", "k")
        expect(user.field("src.shape")).to_have_value("7, -")
        user.switch("scatter", "reduction")
        expect(user.part("verdict-acl")).to_contain_text("acl.scatter.padding")

    with served(tmp_path) as address, notebook_page(browser, address) as page:
        run_cell(page)
        user = User(page)
        user.switch("top_k", "k")
        user.type("src.shape", "7, -")
        user.switch("scatter", "reduction")
        user.type("dst.padding", PADDING)
        expect(user.part("verdict-acl")).to_contain_text("refused")
        with page.expect_response(lambda r: r.request.method == "PUT" and "contents/" in r.url):
            page.locator("[data-command='docmanager:save']:visible").click()
    assert "widget-view" in (tmp_path / TOUR.name).read_text()
    with served(tmp_path) as address, notebook_page(browser, address) as page:
        is_live_and_edited(user := User(page))
        page.locator("[data-command$=':restart-kernel']:visible").click()
        page.get_by_role("button", name="Confirm Kernel Restart").click()
        expect(user.field("dst.padding")).to_be_hidden()
        page.get_by_text("| Idle").wait_for()
        run_cell(page)
        is_live_and_edited(user)
        user.explorer.get_by_role("button", name="Reset").click()
        expect(user.field("dst.padding")).to_have_value("")


@pytest.mark.parametrize("op", ["scatter", "gather_nd", "lookup_table", "scatter_elements"])
def test_run_uses_data_that_can_tell(user, op):
    user.choose("op", op)
    user.run()
    expect(user.tab).to_contain_text(re.compile(r"chosen matches [\d,]+ µs"))
    expect(user.tab).to_contain_text("OpenCL source of")
    expect(user.tab).not_to_contain_text(re.compile("fails|says little"))
    listing = user.tab.locator("details", has_text="Operands and").locator("div").text_content()
    parts = (part.split(":") for part in re.split(r"\n\n(?=\w+:)", listing))
    values = {name: re.findall(r"[^\s\[\]]+", text) for name, text in parts}
    assert not re.search("inf|nan", listing)
    assert len(set(values["indices"])) >= 4
    assert len(set(values["result"])) >= 6
    if "dst" in values:
        pairs = zip(values["dst"], values["result"], strict=True)
        assert sum(float(old) != float(new) for old, new in pairs) == len(values["updates"])


def test_runs_report_outlasts_details_and_not_an_edit(user):
    user.run()
    expect(user.tab).to_contain_text("matches")
    user.choose("profile", "acl_py")
    user.open("Rules")
    expect(user.tab).to_contain_text(re.compile("scatter(?!, profile).*passed"))
    expect(user.tab).not_to_contain_text("profile")
    user.open("Run")
    expect(user.tab).to_contain_text("matches")
    user.type("dst.shape", "5, 7")
    expect(user.tab).to_contain_text("Checks each capable variant")


def test_runs_limit_is_the_one_in_the_manual(user):
    manual = (ROOT / "docs" / "explorer.md").read_text("utf-8")
    (limit,) = re.findall(r"up to\s+([\d,]+)\s+elements", manual)
    user.type("dst.shape", f"{int(limit.replace(',', '')) + 1}, 1")
    user.run()
    expect(user.tab).to_contain_text(f"up to {limit} elements")
    user.type("dst.shape", f"{limit.replace(',', '')}, 1")
    user.run()
    expect(user.tab).to_contain_text("matches")


@pytest.mark.parametrize("how", ["paste", "file"])
def test_the_same_json_loads_again_after_an_edit(user, how):
    for _ in range(2):
        user.load(TOP_K) if how == "paste" else user.upload("k.json", json.dumps(TOP_K).encode())
        expect(user.loaded).to_contain_text("Loaded top_k")
        expect(user.field("k")).to_have_value("3")
        user.type("k", "5")
        expect(user.loaded).to_have_text("")


def test_load_and_validate_agree(user, tmp_path, capsys):
    documents = {
        "profile.not-modelled": SCATTER | {"profile": "openvino"},
        "top_k.k": TOP_K | {"attrs": {"k": "3"}},
    }
    for rule, document in documents.items():
        (path := tmp_path / "config.json").write_text(json.dumps(document))
        assert main(["validate", str(path)]) == 1
        assert f"error[{rule}]" in capsys.readouterr().out
        user.load(document)
        expect(user.loaded).to_contain_text(f"refused by {rule}.")
        expect(user.part(f"verdict-{document.get('profile', 'ours')}")).to_contain_text(rule)
        user.open("Rules")
        expect(user.tab).to_contain_text(re.compile(f"^refused.*✗ {rule}"))


def test_an_empty_file_and_a_huge_one_are_not_met_with_silence(user):
    user.upload("empty.json", b"")
    expect(user.loaded).to_have_text("empty.json, line 1: there is no configuration here")
    user.upload("huge.json", b" " * 11 * 2**20 + json.dumps(TOP_K).encode())
    expect(user.loaded).to_contain_text("Loaded top_k")


def test_each_operator_keeps_its_fields(user):
    user.choose("profile", "acl_py")
    user.type("dst.shape", "7x9")
    user.type("indices.padding", "(0, 0), (")
    user.switch("top_k", "k")
    user.switch("scatter", "reduction")
    expect(user.field("dst.shape")).to_have_value("7x9")
    expect(user.field("indices.padding")).to_have_value("(0, 0), (")
    expect(user.part("indices.padding").get_by_role("alert")).to_be_visible()
    expect(user.field("profile")).to_have_value("acl_py")


def test_apply_waits_for_an_unfinished_field_and_changes_only_what_it_says(user):
    user.choose("profile", "acl_py")
    user.type("dst.padding", PADDING)
    expect(user.apply("acl")).to_be_enabled()
    user.type("updates.offset", "1.")
    user.type("dst.shape", "8x9")
    expect(user.apply("acl")).to_be_disabled()
    user.type("updates.offset", "1")
    user.apply("acl").click()
    expect(user.part("verdict-acl")).to_contain_text("accepted")
    expect(user.field("dst.padding")).to_have_value("")
    expect(user.field("dst.shape")).to_have_value("8x9")
    expect(user.field("updates.offset")).to_have_value("1")
    expect(user.field("profile")).to_have_value("acl_py")


def test_an_inferred_dst_is_never_stale_and_gives_its_padding_back(user):
    user.switch("lookup_table", "axis")
    user.field("infer").uncheck()
    user.type("dst.padding", PADDING)
    user.field("infer").check()
    expect(user.field("dst.padding")).to_have_value("")
    user.type("indices.shape", "3, 7")
    expect(user.field("dst.shape")).to_have_value("3, 7")
    user.type("axis", "5")
    expect(user.field("dst.shape")).to_have_value("")
    expect(user.field("dst.shape")).to_have_attribute("placeholder", "unknown")
    user.type("axis", "1")
    expect(user.field("dst.shape")).to_have_value("3, 7")
    user.field("infer").uncheck()
    expect(user.field("dst.padding")).to_have_value(PADDING)
    expect(user.field("dst.shape")).to_have_value("3, 7")


def test_a_shape_may_be_written_as_a_product_and_a_huge_one_keeps_its_dtype(user):
    user.open("Code")
    user.type("dst.shape", "7 x 8")
    expect(user.tab).to_contain_text("dst = acl.TensorInfo((7, 8), 'float32')")
    user.type("dst.shape", f"{2**40}, {2**40}")
    expect(user.part("dst.shape").get_by_role("alert")).to_contain_text("'float32') is too large")
    huge = {"src": {"shape": [2**40, 2**40], "dtype": "float32"}}
    user.load(TOP_K | {"tensors": huge})
    expect(user.loaded).to_contain_text("'float32') is too large")


# What is wider than its box, listings apart. A control's text is measured in its font.
CUT_OFF = """explorer => [...explorer.querySelectorAll('*')].filter(each => {
  const style = getComputedStyle(each), pen = new OffscreenCanvas(1, 1).getContext('2d');
  if (!each.clientWidth) return false;
  if (!each.matches('select, input[type=text]'))
    return each.scrollWidth > each.clientWidth + 1 && style.whiteSpace != 'pre';
  pen.font = style.font;
  const room = each.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  return pen.measureText(each.value || each.placeholder).width > room;
}).map(each => each.value || each.placeholder || each.textContent.slice(-60))"""


@pytest.mark.parametrize("width", [900, 1200])
def test_no_text_is_cut_off_in_a_narrow_window(user, width):
    user.page.set_viewport_size({"width": width, "height": 1400})
    user.type("dst.padding", PADDING)
    expect(user.apply("acl")).to_be_visible()
    user.map("indices.dtype", "dst.padding[1]")
    assert user.explorer.evaluate(CUT_OFF) == []
    user.map("dst.shape[1]", "indices.padding[1]")
    assert user.explorer.evaluate(CUT_OFF) == []
    for title, text in {"Run": "matches", "Memory": "row-major", "Rules": "refused"}.items():
        user.run() if title == "Run" else user.open(title)
        expect(user.tab).to_contain_text(text)
        assert user.explorer.evaluate(CUT_OFF) == []
    user.switch("search_sorted", "out_dtype")
    expect(user.tab).to_contain_text("search_sorted")
    assert user.explorer.evaluate(CUT_OFF) == []
