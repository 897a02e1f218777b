// Draws what picture.py lays out. A model's names enter the page only as text nodes.

const COLUMN = 28, ROW = 42, HEIGHT = 22, GAP = 10, MARGIN = 14, LETTERS = 19;
const LEAST_ZOOM = 0.05, MOST_ZOOM = 2, REACH = 4;

const level = (box) => MARGIN + box.row * ROW + HEIGHT / 2;

const maker = (namespace) => (name, attributes = {}, ...children) => {
  const element = document.createElementNS(`http://www.w3.org/${namespace}`, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  for (const child of children.flat()) element.append(child);
  return element;
};
const html = maker("1999/xhtml"), svg = maker("2000/svg");

function button(label, content, onclick) {
  return Object.assign(html("button", { "aria-label": label, title: label }, content), { onclick });
}

function drawGraph({ boxes, span, looks }) {
  const width = span * COLUMN - GAP;
  const middle = (box) => box.column * COLUMN + width / 2, top = (box) => box.row * ROW;
  const wire = (from, to) => {
    const y = top(to), bend = y - (ROW - HEIGHT) / 2;
    return `M${middle(from)} ${top(from) + HEIGHT}V${y - ROW + HEIGHT}` +
      `C${middle(from)} ${bend} ${middle(to)} ${bend} ${middle(to)} ${y}`;
  };
  const wires = (wanted) => boxes.flatMap((to) =>
    to.parents.map((at) => (wanted(boxes[at], to) ? wire(boxes[at], to) : ""))).join("");
  const shapes = new Map(boxes.map((box) => {
    const [sign, colour] = looks[box.verdict] ?? [], text = [...(sign ? `${sign} ` : ""), ...box.label];
    const at = { transform: `translate(${box.column * COLUMN} ${top(box)})` };
    const look = sign && { "data-verdict": box.verdict, "data-constant": box.constant, color: colour };
    return [box, svg("g", { ...at, ...look },
      svg("title", {}, box.title),
      svg("rect", { width, height: HEIGHT, rx: sign ? 3 : HEIGHT / 2 }),
      svg("text", { x: width / 2, y: 15 },
        (text.length > LETTERS ? [...text.slice(0, LETTERS - 1), "…"] : text).join("")))];
  }));
  const furthest = (key) => boxes.reduce((most, box) => Math.max(most, box[key]), 0);
  const size = [furthest("column") * COLUMN + width, furthest("row") * ROW + HEIGHT]
    .map((each) => each + 2 * MARGIN);
  const lit = svg("path", { class: "acl-lit" });
  const element = svg("svg", { viewBox: [-MARGIN, -MARGIN, ...size].join(" ") },
    svg("path", { d: wires(() => true) }), lit, [...shapes.values()]);
  const light = (box) => {
    element.querySelector("[aria-current]")?.removeAttribute("aria-current");
    shapes.get(box).setAttribute("aria-current", "true");
    lit.setAttribute("d", wires((from, to) => from === box || to === box));
  };
  return { element, shapes, size, light };
}

// The whole model beside the scroll bar, with a mark for each node that is not simply accepted.
// The graver the verdict, the longer the mark.
function drawOverview(nodes, looks, height) {
  const marks = Object.keys(looks).reverse().map((verdict, length) => svg("path", {
    stroke: looks[verdict][1],
    d: nodes.filter((box) => length && box.verdict === verdict)
      .map((box) => `M0 ${level(box)}h${length}`).join(""),
  }));
  const viewBox = `0 0 ${marks.length - 1} ${height}`;
  return svg("svg", { class: "acl-overview", viewBox, preserveAspectRatio: "none" }, marks);
}

function render({ model, el }) {
  const { boxes, looks } = model.get("drawing"), graph = drawGraph(model.get("drawing"));
  const nodes = boxes.filter((box) => box.verdict).sort((a, b) => a.index - b.index);
  const view = html("div", { class: "acl-view", tabindex: 0, "aria-label": "The graph" }, graph.element);
  const search = html("input", { type: "search", placeholder: "Find a name, operator or rule" });
  const count = html("span", { class: "acl-count", role: "status" });
  const current = () => nodes.find((box) => box.index === model.get("selected"));
  let found, opening = [nodes], zoom = 1;

  function pick(box) {
    if (!box) return;
    model.set("selected", box.index);
    model.save_changes();
    show();
  }

  function step(way) {
    const ordered = way > 0 ? found : [...found].reverse();
    pick(ordered.find((box) => (box.index - model.get("selected")) * way > 0) ?? ordered[0]);
  }

  function show() {
    const box = current(), at = found.indexOf(box) + 1, total = found.length.toLocaleString("en");
    count.textContent = at ? `${at.toLocaleString("en")} of ${total}` : `${total} found`;
    if (!box) return;
    graph.light(box);
    // scrollIntoView would move the notebook too.
    const [own, frame] = [graph.shapes.get(box), view].map((each) => each.getBoundingClientRect());
    if (own.top < frame.top || own.bottom > frame.top + view.clientHeight)
      view.scrollTop += own.top - frame.top - (view.clientHeight - own.height) / 2;
    if (own.left < frame.left || own.right > frame.left + view.clientWidth)
      view.scrollLeft += own.left - frame.left - (view.clientWidth - own.width) / 2;
  }

  function find(matches, pressed) {
    found = matches;
    for (const chip of chips) chip.setAttribute("aria-pressed", chip === pressed);
    show();
  }

  function zoomBy(factor) {
    const before = zoom, across = view.clientWidth / 2, down = view.clientHeight / 2;
    const [x, y] = [view.scrollLeft + across, view.scrollTop + down];
    zoom = Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, zoom * factor));
    graph.element.setAttribute("width", graph.size[0] * zoom);
    graph.element.setAttribute("height", graph.size[1] * zoom);
    view.scrollTo((x * zoom) / before - across, (y * zoom) / before - down);
  }

  const chips = Object.entries(looks).flatMap(([verdict, [sign, colour]]) => {
    const own = nodes.filter((box) => box.verdict === verdict);
    const label = `${own.length.toLocaleString("en")} ${verdict}`;
    const chip = button(label, [html("b", { style: `color:${colour}` }, sign), ` ${label}`], () => {
      search.value = "";
      const again = found === own;
      find(own, chip);
      again ? step(1) : pick(own[0]);
    });
    if (own.includes(current())) opening = [own, chip];
    return own.length ? [chip] : [];
  });
  search.oninput = () => {
    const text = search.value.trim().toLowerCase();
    find(nodes.filter((box) => box.title.toLowerCase().includes(text)));
  };
  search.onkeydown = (event) => void (event.key === "Enter" && step(event.shiftKey ? -1 : 1));
  for (const box of nodes) graph.shapes.get(box).onclick = () => pick(box);
  view.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomBy(2 ** (-event.deltaY / 300));
  };
  const overview = drawOverview(nodes, looks, graph.size[1]);
  overview.onclick = (event) => {
    // One pixel may stand for many rows, so a graver node is taken from a little further off.
    const { top, height } = overview.getBoundingClientRect(), order = Object.keys(looks);
    const distance = (box) =>
      Math.abs(top + (level(box) / graph.size[1]) * height - event.clientY) +
      REACH * order.indexOf(box.verdict);
    pick([...nodes].sort((a, b) => distance(a) - distance(b))[0]);
  };

  el.classList.add("acl-picture");
  el.dataset.lmSuppressShortcuts = true; // or JupyterLab takes the arrow keys
  el.append(
    html("div", {}, chips),
    html("div", {}, search,
      button("Previous", "‹", () => step(-1)), button("Next", "›", () => step(1)), count,
      button("Zoom out", "−", () => zoomBy(1 / 2)), button("Zoom in", "+", () => zoomBy(2))),
    html("div", { class: "acl-frame" }, view, overview),
  );
  zoomBy(1);
  find(...opening);
  model.on("change:selected", show);
  const sized = new ResizeObserver(show); // it has no size until the notebook shows it
  sized.observe(view);
  return () => sized.disconnect();
}

export default { render };
