/* global base */
/* exported figure */

/** Explore the rank-2 fits of a trade matrix: every exporter and importer, by name. */
const figure = (() => {
  // prettier-ignore
  const {
    h, truncateLabel, dot, times, plus, minus, length, interpolate, clamp, range, formatFixed, createFormatter, computeTicks, line,
    shapes, box, circle, text, dots, arrow, createTransform, getPanelWidth, panel, row, group, value, button, choice,
  } = base;
  const CENTRINGS = ["(a) Y − mean", "(b) CY", "(c) CYC"];
  const ORDERS = ["fitted", "actual", "gap"];
  const DEFAULT_VIEW = { zoom: 1, x: 0, y: 0 };
  const MAX_ZOOM = 500;
  const LINE_HEIGHT = 14;
  const PRIORITY_PARTNER_COUNT = 5; // importers whose labels are positioned first

  // The numbers

  const getWeightedRow = (fit, i) => fit.u[i].map((u, k) => fit.d[k] * u);

  function computeFlow(data, state, j) {
    const [fit, i] = [data.fits[state.centring], state.exporter];
    const means = fit.rowMeans[i] + fit.columnMeans[j];
    const product = dot(getWeightedRow(fit, i), fit.v[j]);
    const [fitted, actual] = [means + product, data.flows[i][j] * data.step];
    return { j, means, product, fitted, actual, gap: actual - fitted };
  }

  /** The exporter's flows to every other country, the largest `order` first. */
  const computeSortedFlows = (data, state, order) =>
    range(data.names.length)
      .filter((j) => j !== state.exporter)
      .map((j) => computeFlow(data, state, j))
      .sort((a, b) => b[order] - a[order]);

  /** Pick a country. A new exporter that was the importer gets its largest importer. */
  function selectCountry(data, state, role, index) {
    if (role === "importer") return index !== state.exporter && { importer: index };
    const [largest] = computeSortedFlows(data, { ...state, exporter: index }, "actual");
    const importer = (state.importer ?? index) === index ? largest.j : state.importer;
    return { exporter: index, importer };
  }

  // Names

  const normalizeName = (name) =>
    name
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .replace(/’/g, "'")
      .toLowerCase()
      .trim();

  /** The countries with a name or alias that contains the query, best match first. */
  function findMatches(data, query) {
    const term = normalizeName(query);
    if (!term) return [];
    // An exact match ranks first, then an earlier match. A name outranks an alias.
    const rankName = (name) =>
      name === term ? -1 : name.includes(term) ? name.indexOf(term) : Infinity;
    const ranks = data.names.map((name, i) =>
      Math.min(
        rankName(normalizeName(name)),
        ...data.aliases[i].map((alias) => rankName(normalizeName(alias)) + 0.5),
      ),
    );
    return range(ranks.length)
      .filter((i) => ranks[i] < Infinity)
      .sort((a, b) => ranks[a] - ranks[b]);
  }

  /** Overestimate a name's width in pixels: DukPy has no font metrics. */
  function estimateTextWidth(name) {
    const count = (pattern) => name.match(pattern)?.length ?? 0;
    const spanX =
      2 * count(/\p{Lu}/gu) + 4 * count(/[mwMW]/g) + 6 * count(/[^ -\u2000]/g);
    return 7.2 * name.length + spanX - 3 * count(/[ijlrtfI .,'-]/g);
  }

  /**
   * Give each mark in turn a box for its name that covers no earlier name and no
   * other mark. A mark with no free box is unlabelled, unless it is pinned.
   */
  function positionLabels(marks, [width, height], reserved = []) {
    const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
    const getBoxAround = ({ at: [x, y] }, r) => [x - r, y - r, x + r, y + r];
    const markerBoxes = marks.map((mark) => getBoxAround(mark, 2));
    const occupied = [
      ...reserved,
      ...marks
        .filter(({ highlighted }) => highlighted)
        .map((mark) => getBoxAround(mark, 9)),
    ];
    return marks.map((mark) => {
      const [x, y] = mark.at;
      const spanX = estimateTextWidth(mark.name) * (mark.pinned ? 1.12 : 1);
      const gap = mark.highlighted ? 11 : 6;
      const [east, west] = [x + gap, x - gap - spanX];
      const centred = clamp(x - spanX / 2, 0, width - spanX);
      const [level, above, below] = [
        y - LINE_HEIGHT / 2,
        y - gap - LINE_HEIGHT,
        y + gap,
      ];
      // prettier-ignore
      const boxes = [
        [east, level, "start"], [west, level, "end"],
        [centred, above, "middle"], [centred, below, "middle"],
        [x + 3, above, "start"], [x - 3 - spanX, above, "end"],
        [x + 3, below, "start"], [x - 3 - spanX, below, "end"],
      ].map(([left, top, anchor]) => [left, top, left + spanX, top + LINE_HEIGHT, anchor]);
      const inside = boxes.filter(
        (b) => b[0] >= 0 && b[1] >= 0 && b[2] <= width && b[3] <= height,
      );
      const free = inside.filter((b) => !occupied.some((other) => overlap(b, other)));
      const clear = free.find((b) => !markerBoxes.some((spot) => overlap(b, spot)));
      const labelBox =
        clear ?? (mark.pinned ? (free[0] ?? (mark.highlighted && inside[0])) : null);
      if (labelBox) occupied.push(labelBox);
      return { ...mark, labelBox };
    });
  }

  function drawLabel({ labelBox, role, name, pinned }) {
    if (!labelBox) return null;
    const [left, , right, bottom, anchor] = labelBox;
    const x = { start: left, middle: (left + right) / 2, end: right }[anchor];
    return text(
      `name.halo.${role}.${anchor}${pinned ? ".bold" : ""}`,
      [x, bottom - 3],
      name,
    );
  }

  /** The mark whose name is under the pointer, or else the nearest within 18 px. */
  function findMarkAt(marks, position) {
    const [x, y] = position;
    const distance = ({ at, labelBox: b }) =>
      Math.min(
        length(minus(at, position)),
        b && b[0] <= x && x <= b[2] && b[1] <= y && y <= b[3] ? 4 : Infinity,
      );
    return marks
      .filter((m) => distance(m) < 18)
      .sort((a, b) => distance(a) - distance(b))[0];
  }

  /** A dot for each exporter, and a triangle for each importer. */
  function drawMarkers(marks) {
    const of = (role) => marks.filter((mark) => mark.role === role).map(({ at }) => at);
    // prettier-ignore
    const triangle = (at) => [[0, -4], [3.5, 2.5], [-3.5, 2.5]].map((p) => plus(at, p));
    return [
      shapes("importer", of("importer").map(triangle)),
      dots("exporter", of("exporter"), 6),
    ];
  }

  const comparePriority = (a, b) =>
    b.highlighted - a.highlighted || b.pinned - a.pinned;

  // The map. The view's centre, x and y, is in pixels of the unzoomed map.

  function applyZoom(state, factor, from = [0, 0], to = from) {
    const zoom = clamp(state.zoom * factor, 1, MAX_ZOOM);
    const anchor = plus([state.x, state.y], times(1 / state.zoom, from));
    const maxPan = 400 * (1 - 1 / zoom ** 4); // Fully zoomed out, the map is centred.
    const [x, y] = minus(anchor, times(1 / zoom, to)).map((c) =>
      clamp(c, -maxPan, maxPan),
    );
    return { zoom, x, y, hover: null };
  }

  /** Where one fit's exporters, importers and origin fall on the unzoomed map. */
  function computePositions(fit, [width, height]) {
    const points = [...fit.u, ...fit.v, [0, 0]];
    const [low, high] = [Math.min, Math.max].map((f) =>
      [0, 1].map((k) => f(...points.map((p) => p[k]))),
    );
    const [spanX, spanY] = minus(high, low);
    const at = createTransform(
      [0, 0],
      Math.min((width - 50) / spanX, (height - 70) / spanY),
    );
    return points.map((p) => at(minus(p, interpolate(low, high, 0.5))));
  }

  /** As far from the origin along `along` as the map shows. */
  function computeArrowTip(origin, along, size) {
    const labelBox = along.map((c, k) => ((c > 0 ? size[k] - 30 : 50) - origin[k]) / c);
    const maxLength = Math.min(...labelBox.filter(Number.isFinite));
    return plus(origin, times(clamp(maxLength, 40, 1e6), along));
  }

  function drawMap(data, state, width) {
    const size = [width, Math.round(clamp(0.75 * width, 400, 560))];
    const [n, centre] = [data.names.length, times(0.5, size)];
    const fit = data.fits[state.centring];
    const old = computePositions(data.fits[state.previous], size);
    const positions = computePositions(fit, size).map((p, k) =>
      plus(
        centre,
        times(
          state.zoom,
          minus(interpolate(old[k], p, state.blend), [state.x, state.y]),
        ),
      ),
    );
    const origin = positions.pop();
    const found = findMatches(data, state.query);
    const partners = computeSortedFlows(data, state, "product")
      .slice(0, PRIORITY_PARTNER_COUNT)
      .map(({ j }) => j);
    const visible = positions
      .map((at, k) => {
        const [index, role] = [k % n, k < n ? "exporter" : "importer"];
        const highlighted =
          index === state[role] || (found.length < 4 && found.includes(index));
        const pinned = highlighted || index === state.exporter || found.includes(index);
        const size = k >= n && partners.includes(index) ? Infinity : data.sizes[index];
        return {
          k,
          at,
          index,
          role,
          highlighted,
          pinned,
          size,
          name: truncateLabel(data.names[index]),
        };
      })
      .filter(({ at }) => at.every((c, axis) => c >= 0 && c <= size[axis]))
      .sort((a, b) => comparePriority(a, b) || b.size - a.size || 0);
    const notes = [
      [0, 0, 290, 24],
      [0, 24, 240, 42],
      [width - 210, size[1] - 22, ...size],
    ];
    const marks = positionLabels(visible, size, notes);
    const hovered = marks.filter(({ k }) => k === state.hover);
    const weightedRow = getWeightedRow(fit, state.exporter);
    const along = times(1 / (length(weightedRow) || 1), [
      weightedRow[0],
      -weightedRow[1],
    ]);
    const far = times(length(minus(origin, centre)) + width + size[1], [
      -along[1],
      along[0],
    ]);
    const offset = (at) => at && minus(at, centre);
    const gestures = {
      capturesTouch: () => state.zoom > 1,
      drag: (to, from) => applyZoom(state, 1, offset(from), offset(to)),
      zoom: (factor, from, to) => applyZoom(state, factor, offset(from), offset(to)),
      onArrowKey: ([right, up]) => applyZoom(state, 1, [50 * right, -50 * up], [0, 0]),
      tap: (position) => {
        const mark = findMarkAt(marks, position);
        return mark && selectCountry(data, state, mark.role, mark.index);
      },
      hover: (position) => {
        const hover = (position && findMarkAt(marks, position)?.k) ?? null;
        return hover !== state.hover && { hover };
      },
    };
    const label =
      `Centring ${CENTRINGS[state.centring]}: each of ${n} countries twice, as an exporter ` +
      "at its row of U and as an importer at its row of V. The further an importer lies " +
      "in the arrow's direction, the more the fit adds to the picked exporter's flow to it.";
    const named = marks.filter(({ labelBox }) => labelBox).length;
    return panel(
      { size, label, gestures },
      box("wash", [0, 0], size),
      line("grid", [0, origin[1]], [width, origin[1]]),
      line("grid", [origin[0], 0], [origin[0], size[1]]),
      state.blend === 1 && [
        line("muted.dashed", minus(origin, far), plus(origin, far)),
        arrow("muted", origin, computeArrowTip(origin, along, size)),
      ],
      h(
        found.length ? "g.faint" : "g",
        {},
        h("g.faint", {}, drawMarkers(marks.filter(({ labelBox }) => !labelBox))),
        drawMarkers(marks.filter(({ labelBox }) => labelBox)),
        marks.filter(({ pinned }) => !pinned).map(drawLabel),
      ),
      marks
        .filter(({ pinned }) => pinned)
        .map((mark) => [
          mark.highlighted && circle("handle", mark.at, 9),
          drawMarkers([mark]),
          drawLabel(mark),
        ]),
      hovered.map((mark) => [
        circle("stroke.ink", mark.at, 8),
        !mark.labelBox &&
          positionLabels([{ ...mark, pinned: true, highlighted: true }], size).map(
            drawLabel,
          ),
      ]),
      text("exporter.halo", [8, 17], "● exporter (u₁, u₂)"),
      text("importer.halo", [146, 17], "▲ importer (v₁, v₂)"),
      text("muted.halo", [8, 36], "arrow: the fit adds more this way"),
      text(
        "muted.halo.end",
        [width - 6, size[1] - 7],
        `${named} of ${2 * n} named, zoom ×${formatFixed(state.zoom, 1)}`,
        "view",
      ),
    );
  }

  // One exporter's flows

  function drawScatterPlot(data, state, width) {
    const size = [width, 300];
    const all = computeSortedFlows(data, state, "actual");
    // The largest flows and the largest residuals are labelled first.
    const priorityIndices = [
      ...ORDERS.map((order) => computeSortedFlows(data, state, order).slice(0, 3)),
      computeSortedFlows(data, state, "gap").slice(-3),
    ]
      .flat()
      .map(({ j }) => j);
    const notable = ({ index }) =>
      index === state.importer || priorityIndices.includes(index);
    const values = all.flatMap(({ fitted, actual }) => [fitted, actual]);
    const [minValue, maxValue] = [Math.min(...values), Math.max(...values)];
    const pad = 0.05 * (maxValue - minValue) || 1;
    const [low, high] = [minValue - pad, maxValue + pad];
    const toFraction = (x) => (x - low) / (high - low);
    const at = (x, y) => [48 + (width - 56) * toFraction(x), 262 - 234 * toFraction(y)];
    const marks = positionLabels(
      all
        .map(({ j, fitted, actual }) => ({
          at: at(fitted, actual),
          index: j,
          role: "importer",
          name: truncateLabel(data.names[j]),
          highlighted: j === state.importer,
          pinned: j === state.importer,
        }))
        .sort((a, b) => comparePriority(a, b) || notable(b) - notable(a)),
      [width, 262],
      [
        [0, 0, width, 26],
        [0, 0, 48, 300],
        [width - 145, 242, width, 262],
      ],
    );

    const gestures = {
      tap: (position) => ({
        importer: findMarkAt(marks, position)?.index ?? state.importer,
      }),
      onArrowKey: ([right, up]) => {
        const now = all.findIndex(({ j }) => j === state.importer);
        return { importer: all[clamp(now - right - up, 0, all.length - 1)].j };
      },
    };
    const name = data.names[state.exporter];
    return panel(
      {
        size,
        gestures,
        label: `Actual against fitted flows from ${name} to each importer. The dashed line is a perfect fit.`,
      },
      text("ink.bold", [0, 14], `Flows from ${truncateLabel(name)}`),
      text("muted.end", [width - 8, 256], "dashed: a perfect fit"),
      computeTicks(low, high, 6).map(([x, shown]) => [
        line("grid.faint", at(low, x), at(high, x)),
        text("muted.end", plus(at(low, x), [-5, 4]), shown),
        text("muted.middle", plus(at(x, low), [0, 16]), shown),
      ]),
      line("grid", at(low, high), at(low, low), at(high, low)),
      line("muted.dashed", at(low, low), at(high, high)),
      text(
        "muted.middle",
        [24 + width / 2, 296],
        `fitted, in ${truncateLabel(data.unit)}`,
      ),
      h("g", { transform: "rotate(-90)" }, text("muted.middle", [-145, 11], "actual")),
      h("g.faint", {}, drawMarkers(marks)),
      drawMarkers(marks.filter((mark) => notable(mark) && mark.labelBox)),
      marks.filter(notable).map(drawLabel),
      marks
        .filter(({ highlighted }) => highlighted)
        .map((mark) => circle("handle", mark.at, 8)),
    );
  }

  function drawTable(data, state, width) {
    const format = createFormatter(data.largest);
    const createSortHeader = (order) =>
      h(
        "th",
        { scope: "col", "aria-sort": order === state.order ? "descending" : undefined },
        button(order, () => ({ order }), { "aria-label": `Sort by ${order}` }),
      );
    const createRow = (each) =>
      h(
        each.j === state.importer ? "tr.chosen" : "tr",
        { onclick: () => ({ importer: each.j }) },
        h("th", { scope: "row" }, data.names[each.j]),
        ORDERS.map((order) => h("td", {}, format(each[order]))),
      );
    const label = `Flows from ${data.names[state.exporter]}; the gap is actual minus fitted`;
    return h(
      "div.flows",
      {
        style: `width:${width}px`,
        tabindex: 0,
        role: "group",
        "aria-label": label,
        scrollKey: `${state.exporter} ${state.order}`,
      },
      h(
        "table",
        {},
        h("caption", {}, `From ${data.names[state.exporter]}, in ${data.unit}`),
        h(
          "thead",
          {},
          h(
            "tr",
            {},
            h("th", { scope: "col" }, "importer"),
            ORDERS.map(createSortHeader),
          ),
        ),
        h("tbody", {}, computeSortedFlows(data, state, state.order).map(createRow)),
      ),
    );
  }

  function controls(data, state) {
    const alphabetical = range(data.names.length).sort((a, b) =>
      data.names[a].localeCompare(data.names[b]),
    );
    const createSelect = (label, role) =>
      h(
        "label.field",
        {},
        h("span", {}, label),
        h(
          "select",
          {
            "aria-label": label,
            value: state[role],
            onchange: (event) =>
              selectCountry(data, state, role, Number(event.target.value)),
          },
          alphabetical.map((i) => {
            const disabled =
              role === "importer" && i === state.exporter ? "" : undefined;
            return h("option", { value: i, disabled, hidden: disabled }, data.names[i]);
          }),
        ),
      );
    const [best] = findMatches(data, state.query);
    const search = h("input", {
      type: "search",
      "aria-label": "Find a country",
      placeholder: "Type a name, then Enter",
      autocomplete: "off",
      spellcheck: "false",
      value: state.query,
      oninput: ({ target }) => ({
        query: target.value,
        ...(target.value && state.zoom > 1 && { animate: DEFAULT_VIEW }),
      }),
      onkeydown: ({ key }) =>
        key === "Enter" &&
        best !== undefined && {
          ...selectCountry(data, state, "exporter", best),
          query: "",
        },
    });
    const switchTo = (centring) =>
      centring !== state.centring && {
        centring,
        previous: state.centring,
        blend: 0,
        animate: { blend: 1, ...DEFAULT_VIEW },
      };
    const zoom = (factor) => () => applyZoom(state, factor);
    return [
      row(
        choice("Centring", CENTRINGS, state.centring, switchTo),
        group(
          "Zoom",
          button("+", zoom(2), { "aria-label": "Zoom in" }),
          button("−", zoom(0.5), { "aria-label": "Zoom out" }),
          button("Whole map", () => ({ animate: DEFAULT_VIEW })),
        ),
      ),
      row(
        h(
          "label.field.wide",
          {},
          h(
            "span",
            {},
            "Find a country ",
            h("span.found", { role: "status" }, describeMatches(data, state)),
          ),
          search,
        ),
        createSelect("Exporter", "exporter"),
        createSelect("Importer", "importer"),
      ),
    ];
  }

  function describeMatches(data, state) {
    const [first, ...others] = findMatches(data, state.query);
    if (first === undefined) return normalizeName(state.query) && "(no match)";
    const more = others.length ? ` and ${others.length} more` : "";
    return `(${data.names[first]}${more})`;
  }

  function summary(data, state) {
    const { explained } = data.fits[state.centring];
    const format = createFormatter(data.largest);
    const { means, product, fitted, actual } = computeFlow(data, state, state.importer);
    return [
      [data.names[state.exporter], " to ", data.names[state.importer]],
      [", in ", value("unit", data.unit), ": "],
      [
        "actual ",
        value("actual", format(actual)),
        ", fitted ",
        value("fitted", format(fitted)),
      ],
      [", which is ", value("means", format(means)), " from the means and "],
      [value("product", format(product)), " from d₁u₁v₁ + d₂u₂v₂. "],
      // The singular values are the answer to Problem 4, so they are not displayed.
      [
        "The two terms explain ",
        value(
          "explained",
          explained.map((x) => `${formatFixed(100 * x, 1)}%`).join(" and "),
        ),
      ],
      " of the centred matrix's sum of squares.",
    ];
  }

  function start(data) {
    const { centring, exporter } = data;
    const pair = selectCountry(data, { centring }, "exporter", exporter);
    const view = { centring, previous: centring, blend: 1, ...DEFAULT_VIEW };
    return { ...pair, ...view, query: "", order: "actual", hover: null };
  }

  function panels(data, state, width) {
    const below = state.still
      ? [drawScatterPlot(data, state, width)]
      : [drawScatterPlot, drawTable].map((draw) =>
          draw(data, state, getPanelWidth(width)),
        );
    return [drawMap(data, state, width), ...below];
  }

  return {
    title: "Trade explorer",
    hint:
      "Click a country to pick it. For more names, zoom (pinch, double-click, Ctrl + " +
      "scroll, or the + and − keys) and move (drag, or the arrow keys).",
    start,
    controls,
    panels,
    summary,
  };
})();
