/* exported base */

/**
 * The virtual DOM, drawing primitives and controls of the interactive figures.
 *
 * A figure is an object of pure functions of its data, which pcalib computed:
 *
 *   start(data)                 the first state
 *   controls(data, state)       its sliders and buttons
 *   panels(data, state, width)  its pictures, laid out for `width` pixels
 *   summary(data, state)        a sentence with the displayed numbers
 *
 * They return trees made by `h`, and never touch the page. An event handler in a
 * tree returns the part of the state to change, with the numbers that should move
 * smoothly under `animate`. `mount` patches the DOM to match the trees; `still`
 * hands the first ones to Python, which makes the static picture from them.
 */
const base = (() => {
  const GAP = 16;
  const PAGE_WIDTH = 680;
  const ANIMATION_MS = 600;
  const TAP_TOLERANCE_PX = 6; // A pointer that moves fewer pixels than this has tapped.
  const ARROW_KEYS = {
    ArrowLeft: [-1, 0],
    ArrowRight: [1, 0],
    ArrowUp: [0, 1],
    ArrowDown: [0, -1],
  };

  /** A tree node: h("path.first.thick", { d }, ...children). Strings stay text. */
  function h(name, props, ...children) {
    const [tag, ...classes] = name.split(".");
    return {
      tag,
      props: classes.length ? { class: classes.join(" "), ...props } : { ...props },
      children: children.flat(Infinity).filter(Boolean),
    };
  }

  // Vectors and numbers

  const dot = (a, b) => a.reduce((sum, x, k) => sum + x * b[k], 0);
  const times = (c, a) => a.map((x) => c * x);
  const plus = (a, b) => a.map((x, k) => x + b[k]);
  const minus = (a, b) => a.map((x, k) => x - b[k]);
  const length = (a) => Math.hypot(...a);
  const interpolate = (a, b, t) => plus(a, times(t, minus(b, a)));
  const clamp = (x, low, high) => Math.min(high, Math.max(low, x));
  const range = (n) => Array.from({ length: n }, (_, k) => k);
  const radians = (angle) => (angle * Math.PI) / 180;
  const degrees = (angle) => (angle * 180) / Math.PI;
  const toUnitVector = (angle) => [Math.cos(radians(angle)), Math.sin(radians(angle))];
  const unwrapAngle = (from, to) => to + 360 * Math.round((from - to) / 360);

  /** `x` to so many decimals, with a real minus sign, and none on zero. */
  const formatFixed = (x, decimals) =>
    x
      .toFixed(decimals)
      .replace(/^-(?=[0.]*$)/, "")
      .replace("-", "−");

  /** A function that prints numbers to the decimals that give `size` four digits. */
  function createFormatter(size) {
    const decimals = 3 - Math.floor(Math.log10(size));
    if (decimals > 6 || decimals < -3) return (x) => x.toExponential(3);
    return (x) => formatFixed(x, Math.max(decimals, 0));
  }

  /** About `count` round numbers from `low` to `high`, each with its label. */
  function computeTicks(low, high, count) {
    const power = 10 ** Math.floor(Math.log10((high - low) / count));
    const step = power * [1, 2, 5, 10].find((m) => m * power * count >= high - low);
    const first = Math.ceil(low / step);
    return range(Math.floor(high / step) - first + 1).map((k) => {
      const value = Number(((first + k) * step).toPrecision(10));
      const long = String(Math.abs(value)).length > 6;
      return [value, (long ? value.toExponential() : `${value}`).replace(/^-/, "−")];
    });
  }

  /** Truncate a name to 30 characters, without the control characters XML forbids. */
  function truncateLabel(name) {
    const characters = [...name.replace(/\p{Cc}/gu, " ")];
    return characters.length > 30
      ? `${characters.slice(0, 29).join("")}…`
      : characters.join("");
  }

  // Marks. Positions are [x, y] in pixels, and `style` is a list of classes.

  const roundToTenth = (x) => Math.round(10 * x) / 10;
  const formatPoint = (p) => `${roundToTenth(p[0])} ${roundToTenth(p[1])}`;
  const path = (style, d) => h(`path.${style}`, { d });
  const lines = (style, all) =>
    path(
      `stroke.${style}`,
      all.map((line) => `M${line.map(formatPoint).join("L")}`).join(""),
    );
  const line = (style, ...points) => lines(style, [points]);
  const shapes = (style, all) =>
    path(
      `fill.${style}`,
      all.map((each) => `M${each.map(formatPoint).join("L")}Z`).join(""),
    );
  const corners = ([x, y], [X, Y]) => [
    [x, y],
    [X, y],
    [X, Y],
    [x, Y],
  ];
  const box = (style, from, to) => shapes(style, [corners(from, to)]);
  const circle = (style, [x, y], r) =>
    h(`circle.${style}`, {
      cx: roundToTenth(x),
      cy: roundToTenth(y),
      r: roundToTenth(r),
    });
  const text = (style, [x, y], content, name) =>
    h(
      `text.${style}`,
      { x: roundToTenth(x), y: roundToTenth(y), "data-value": name },
      content,
    );
  const dots = (style, points, size) =>
    h(`path.stroke.${style}`, {
      d: points.map((p) => `M${formatPoint(p)}h0`).join(""),
      style: `stroke-width:${size}px`,
    });

  function arrow(style, from, to) {
    const size = length(minus(to, from));
    if (size < 1) return null;
    const along = times(Math.min(11 / size, 1), minus(to, from));
    const headBase = minus(to, along);
    const side = times(0.45, [-along[1], along[0]]);
    const head = [to, plus(headBase, side), minus(headBase, side)];
    return [line(`thick.${style}`, from, headBase), shapes(style, [head])];
  }

  /** The map from data to pixels that puts the origin at `centre`, y upwards. */
  const createTransform = (centre, unit) => (p) =>
    plus(centre, times(unit, [p[0], -p[1]]));

  /** The width of a panel: two stand side by side where there is room. */
  const getPanelWidth = (width, minWidth = 280) =>
    width >= 2 * minWidth + GAP ? Math.floor((width - GAP) / 2) : width;

  /**
   * A picture. `label` describes it. `gestures`, if given, may hold
   *   drag(to, from), tap(at), hover(at), zoom(factor, from, to),
   *   onArrowKey([right, up]) for the arrow keys, and
   *   capturesTouch(at): whether a touch here moves the figure, not the page.
   */
  const panel = ({ size: [width, height], label, gestures }, ...marks) =>
    h(
      gestures ? "svg.movable" : "svg",
      {
        width,
        height,
        viewBox: `0 0 ${width} ${height}`,
        "aria-label": label,
        ...(gestures
          ? { role: "application", tabindex: 0, gestures }
          : { role: "img" }),
      },
      marks,
    );

  // Controls

  const row = (...controls) => h("div.controls", {}, controls);
  const group = (label, ...buttons) =>
    h("div.group", { role: "group", "aria-label": label }, buttons);
  const value = (name, displayText) => h("b", { "data-value": name }, displayText);
  const button = (label, onclick, props) =>
    h("button", { type: "button", onclick, ...props }, label);
  const slider = (label, displayText, props, change) =>
    h(
      "label.slider",
      {},
      h("span", {}, `${label} `, h("b", { "aria-hidden": "true" }, displayText)),
      h("input", {
        type: "range",
        ...props,
        "aria-valuetext": displayText,
        oninput: (event) => change(Number(event.target.value)),
      }),
    );
  const checkbox = (label, checked, change) =>
    h(
      "label.tick",
      {},
      h("input", {
        type: "checkbox",
        checked,
        onchange: (event) => change(event.target.checked),
      }),
      label,
    );
  const choice = (label, options, chosen, change) =>
    group(
      label,
      options.map((option, k) =>
        button(option, () => change(k), { "aria-pressed": String(k === chosen) }),
      ),
    );

  // The page

  /** Turn pointer, wheel and key events on a panel into its gestures. */
  function bindGestures(svg, change) {
    const pointers = new Map();
    let press = null;
    const dispatchGesture = (name, ...args) =>
      change(svg.props.gestures[name]?.(...args));
    const capturesTouch = (at) => svg.props.gestures.capturesTouch?.(at);
    const isZoomable = () => "zoom" in svg.props.gestures;
    const on = (type, handler) =>
      svg.addEventListener(type, handler, { passive: false });
    const getPointerPosition = ({ clientX, clientY }) => {
      const { left, top, width } = svg.getBoundingClientRect();
      return times(svg.props.width / width, [clientX - left, clientY - top]);
    };

    on("touchstart", (event) => {
      const pinching = event.touches.length > 1 && isZoomable();
      if (pinching || capturesTouch(getPointerPosition(event.touches[0])))
        event.preventDefault();
    });
    on("pointerdown", (event) => {
      if (event.button !== 0) return;
      const at = getPointerPosition(event);
      svg.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, at);
      const canDrag = event.pointerType === "mouse" || capturesTouch(at);
      press = { at, canDrag, moved: pointers.size > 1 };
    });
    on("pointermove", (event) => {
      const [from, to] = [pointers.get(event.pointerId), getPointerPosition(event)];
      if (!from) return dispatchGesture("hover", to);
      if (!press.moved) {
        // A vertical swipe scrolls the page, unless the figure captured the touch.
        const [dx, dy] = minus(to, press.at).map(Math.abs);
        press.moved = press.canDrag
          ? length([dx, dy]) > TAP_TOLERANCE_PX
          : dx > Math.max(TAP_TOLERANCE_PX, dy);
        if (!press.moved) return;
      }
      const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
      pointers.set(event.pointerId, to);
      if (!other) return dispatchGesture("drag", to, from);
      const getPinchDistance = (at) => Math.max(length(minus(at, other)), 1);
      const getPinchCentre = (at) => interpolate(at, other, 0.5);
      dispatchGesture(
        "zoom",
        getPinchDistance(to) / getPinchDistance(from),
        getPinchCentre(from),
        getPinchCentre(to),
      );
    });
    on("pointerup", (event) => {
      if (pointers.delete(event.pointerId) && !press.moved)
        dispatchGesture("tap", getPointerPosition(event));
    });
    on("pointercancel", (event) => pointers.delete(event.pointerId));
    on("pointerleave", () => dispatchGesture("hover", null));
    on("dblclick", (event) =>
      dispatchGesture("zoom", 2, getPointerPosition(event), getPointerPosition(event)),
    );
    on("wheel", (event) => {
      if (!isZoomable() || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      const at = getPointerPosition(event);
      dispatchGesture("zoom", Math.exp(-clamp(event.deltaY, -30, 30) / 100), at, at);
    });
    on("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const factor = isZoomable() && { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key];
      if (factor) dispatchGesture("zoom", factor);
      else if (event.key in ARROW_KEYS)
        dispatchGesture("onArrowKey", ARROW_KEYS[event.key]);
      else return;
      event.preventDefault();
    });
  }

  function createElement(node, parent, change) {
    if (typeof node === "string") return document.createTextNode(node);
    const namespace =
      node.tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
    const element = document.createElementNS(namespace, node.tag);
    element.props = {};
    if (node.props.gestures) bindGestures(element, change);
    return element;
  }

  /** Make `parent`'s children match `nodes`, keeping elements, and so the focus. */
  function patch(parent, nodes, change) {
    nodes.forEach((node, k) => {
      let element = parent.childNodes[k];
      if (!element || element.localName !== node.tag) {
        const replacement = createElement(node, parent, change);
        if (element) element.replaceWith(replacement);
        else parent.append(replacement);
        element = replacement;
      }
      if (typeof node === "string") {
        if (element.data !== node) element.data = node;
        return;
      }
      patch(element, node.children, change);
      for (const name of Object.keys({ ...element.props, ...node.props })) {
        const now = node.props[name];
        if (name === "gestures" || now === element.props[name]) continue;
        if (name.startsWith("on"))
          element[name] = now && ((event) => change(now(event)));
        else if (name === "scrollKey")
          element.scrollTop = 0; // new content
        else if (name === "value" || name === "checked") element[name] = now;
        else if (now === undefined) element.removeAttribute(name);
        else element.setAttribute(name, now);
      }
      element.props = node.props;
    });
    while (parent.childNodes.length > nodes.length) parent.lastChild.remove();
  }

  /** Mount a figure inside `root`, replacing its static image. */
  function mount(figure, root) {
    const data = JSON.parse(root.querySelector("script[type='application/json']").text);
    const live = root.querySelector(".pcalib-live");
    const id = `pcalib-${Math.random().toString(36).slice(2)}`;
    let state = { id, ...figure.start(data) };
    let width = PAGE_WIDTH;
    let animation = null;

    function draw() {
      const nodes = [
        h("p.hint", { id: `${id}-hint` }, figure.hint),
        ...figure.controls(data, state),
        h("div.panels", {}, figure.panels(data, state, width)),
        h("p.summary", { role: "status" }, figure.summary(data, state)),
      ];
      live.setAttribute("aria-busy", animation !== null);
      patch(live, nodes, change);
    }

    function stepAnimation(now) {
      if (!animation) return;
      const t = clamp((now - animation.startTime) / ANIMATION_MS, 0, 1);
      for (const [name, to] of Object.entries(animation.to)) {
        const left = 1 - t * t * (3 - 2 * t);
        state[name] = to + left * (animation.from[name] - to);
      }
      if (t < 1) requestAnimationFrame(stepAnimation);
      else animation = null;
      draw();
    }

    function change(changes) {
      if (!changes) return;
      const { animate, ...now } = changes;
      // A property that the user sets stops animating; the others continue.
      for (const name of Object.keys(now)) delete animation?.to[name];
      state = { ...state, ...now };
      if (animate && matchMedia("(prefers-reduced-motion: reduce)").matches) {
        Object.assign(state, animate);
      } else if (animate) {
        if (!animation) requestAnimationFrame(stepAnimation);
        const to = { ...animation?.to, ...animate };
        animation = { from: { ...state }, to, startTime: performance.now() };
      }
      draw();
    }

    function updateWidth() {
      width = live.clientWidth || width; // A folded section has no width yet.
      draw();
    }

    live.setAttribute("role", "group");
    live.setAttribute("aria-label", figure.title);
    live.setAttribute("aria-describedby", `${id}-hint`);
    // JupyterLab takes keys for its shortcuts unless the focused element itself opts out.
    live.addEventListener("focusin", ({ target }) => {
      target.dataset.lmSuppressShortcuts = "true";
    });
    root.dataset.live = "true";
    updateWidth();
    new ResizeObserver(() => {
      if (live.clientWidth !== width) requestAnimationFrame(updateWidth);
    }).observe(live);
  }

  /** The first state as one SVG tree, and its text description. */
  function still(figure, data) {
    const state = { ...figure.start(data), still: true };
    const panels = figure.panels(data, state, PAGE_WIDTH);
    let [x, y, height] = [0, 0, 0];
    const positioned = panels.map(({ props, children }) => {
      if (x + props.width > PAGE_WIDTH) [x, y] = [0, height + GAP];
      const svg = h(
        "svg",
        { x, y, width: props.width, height: props.height },
        children,
      );
      x += props.width + GAP;
      height = Math.max(height, y + props.height);
      return svg;
    });
    const [totalWidth, high] = [PAGE_WIDTH + GAP, height + GAP];
    const viewBox = `${-GAP / 2} ${-GAP / 2} ${totalWidth} ${high}`;
    const labels = panels.map(({ props }) => `${props["aria-label"]} `);
    return {
      picture: h(
        "svg.pcalib-live",
        { width: totalWidth, height: high, viewBox },
        positioned,
      ),
      description: h("p", {}, labels, figure.summary(data, state)),
    };
  }

  // prettier-ignore
  return {
    h, dot, times, plus, minus, length, interpolate, clamp, range, degrees, toUnitVector,
    unwrapAngle, formatFixed, createFormatter, computeTicks, lines, line, shapes, corners, box, circle, text,
    dots, arrow, createTransform, getPanelWidth, panel, row, group, value, button, slider, checkbox, choice,
    truncateLabel, mount, still,
  };
})();
