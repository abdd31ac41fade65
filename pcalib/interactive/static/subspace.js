/* global base */
/* exported figure */

/** Turn a cloud of three variables, with its best point, line and plane. */
const figure = (() => {
  // prettier-ignore
  const {
    dot, times, plus, minus, length, interpolate, clamp, range, degrees, toUnitVector, unwrapAngle, formatFixed,
    createFormatter, lines, line, shapes, corners, box, circle, text, dots, arrow, createTransform, getPanelWidth,
    panel, row, group, value, button, checkbox, choice, truncateLabel,
  } = base;
  const FITS = ["point", "line", "plane"];
  // The views along v₁, v₂ and v₃.
  const VIEWS = ["Along the line", "Plane edge-on", "Plane face-on"];
  const SUBSCRIPTS = "₁₂₃";
  const ORIGIN = [0, 0, 0];
  const DEGREES_PER_PIXEL = 0.5;

  /** Unit vectors to the right, up and towards the eye. The third variable is up. */
  function getCameraBasis({ turn, tilt }) {
    const [[c, s], [C, S]] = [toUnitVector(turn), toUnitVector(tilt)];
    return { right: [-s, c, 0], up: [-c * S, -s * S, C], eye: [c * C, s * C, S] };
  }

  /** Animate the camera to look along `direction`, from the nearer end. */
  function lookAlong(direction, state) {
    const [x, y, z] = times(
      dot(direction, getCameraBasis(state).eye) < 0 ? -1 : 1,
      direction,
    );
    const turn = unwrapAngle(state.turn, degrees(Math.atan2(y, x)));
    return { animate: { turn, tilt: degrees(Math.atan2(z, Math.hypot(x, y))) } };
  }

  /** The three far walls of the box round the cloud, and the variables' names. */
  function drawGrid(data, at, eye) {
    const far = data.extent.map((halfSize, k) => (eye[k] > 0 ? -halfSize : halfSize));
    const corner = (...flipped) => far.map((x, k) => (flipped.includes(k) ? -x : x));
    return range(3).map((k) => {
      const [a, b] = [(k + 1) % 3, (k + 2) % 3];
      const wall = [corner(), corner(a), corner(a, b), corner(b), corner()].map(at);
      const getGridLines = (along, across) =>
        [0.25, 0.5, 0.75].map((t) => [
          at(interpolate(corner(), corner(along), t)),
          at(interpolate(corner(across), corner(along, across), t)),
        ]);
      const edge = k === 2 ? 0 : 1 - k;
      const middle = interpolate(corner(edge), corner(edge, k), 0.5);
      const outside = middle.map((x, j) => x + (j === k ? 0 : 0.06 * Math.sign(x)));
      return [
        lines("grid.faint", [...getGridLines(a, b), ...getGridLines(b, a)]),
        line("grid", ...wall),
        text("muted.middle", plus(at(outside), [0, 4]), truncateLabel(data.names[k])),
      ];
    });
  }

  function drawScene(data, state, width) {
    const height = Math.min(width, 420);
    const { right, up, eye } = getCameraBasis(state);
    const onScreen = createTransform(
      [width / 2, height / 2],
      Math.min(0.44 * height, 0.41 * width),
    );
    const at = (p) => onScreen([dot(p, right), dot(p, up)]);
    const [v1, v2, v3] = data.directions;
    const fitted = data.fitted[state.q];
    const points = data.points.map((p, i) => interpolate(p, fitted[i], state.moved));
    const inPlane = ([a, b]) => at(plus(times(a, v1), times(b, v2)));
    const halfSize = [v1, v2].map(
      (v) => 0.05 + Math.max(...data.points.map((p) => Math.abs(dot(p, v)))),
    );
    const planePolygon = corners(times(-1, halfSize), halfSize).map(inPlane);

    // Points behind the plane are drawn first and paler; near points are larger.
    const isBehindPlane = (p) => state.q === 2 && dot(p, v3) * dot(eye, v3) < -1e-3;
    const drawLayer = (behind) => {
      const rows = range(points.length).filter(
        (i) => isBehindPlane(points[i]) === behind,
      );
      const depth = (i) => clamp(Math.round(2 + 3 * dot(points[i], eye)), 0, 4);
      const shade = behind ? ".faint" : "";
      const long = state.q === 0 ? ".faint" : shade;
      return [
        lines(
          `second${long}`,
          rows.map((i) => [at(points[i]), at(fitted[i])]),
        ),
        range(5).map((k) =>
          dots(
            `data${shade}`,
            rows.filter((i) => depth(i) === k).map((i) => at(points[i])),
            4 + 0.9 * k,
          ),
        ),
      ];
    };
    const name = (content, p, direction) => {
      const step = minus(at(direction), at(ORIGIN));
      const offset = length(step) < 20 ? [12, -12] : times(15 / length(step), step);
      return text("ink.bold.halo.middle", plus(at(p), plus(offset, [0, 4])), content);
    };
    const rotateView = (across, down) => ({
      turn: state.turn - across,
      tilt: clamp(state.tilt + down, -90, 90),
    });
    const gestures = {
      drag: (to, from) => rotateView(...times(DEGREES_PER_PIXEL, minus(to, from))),
      onArrowKey: ([dx, dy]) => rotateView(5 * dx, -5 * dy),
    };
    const label =
      `A cloud in three dimensions with its best ${FITS[state.q]}, ` +
      "and the residual from each point to its fitted point.";
    return panel(
      { size: [width, height], label, gestures },
      box("wash", [0, 0], [width, height]),
      drawGrid(data, at, eye),
      drawLayer(true),
      state.q === 2 && [
        shapes("first.pale", [planePolygon]),
        line("first", ...planePolygon, planePolygon[0]),
      ],
      state.q === 1 &&
        line("first.thick", inPlane([-halfSize[0], 0]), inPlane([halfSize[0], 0])),
      dots("first", fitted.map(at), 3),
      drawLayer(false),
      data.directions
        .slice(0, state.q)
        .map((v, k) => [
          arrow("ink", at(ORIGIN), at(times(0.4, v))),
          name(`v${SUBSCRIPTS[k]}`, times(0.4, v), v),
        ]),
      circle("fill.paper", at(ORIGIN), 7),
      circle("fill.first", at(ORIGIN), 5),
      name("ȳ", ORIGIN, times(-1, plus(v1, v2))),
      text(
        "muted.end",
        [width - 6, height - 7],
        `turn ${formatFixed(unwrapAngle(0, state.turn), 0)}°, tilt ${formatFixed(state.tilt, 0)}°`,
        "view",
      ),
    );
  }

  /** The eigenvalues of S: those the fit keeps, and those that make up its loss. */
  function drawEigenvalueBars(data, state, width) {
    const format = createFormatter(data.losses[0]);
    const bar = (eigenvalue, k) => {
      const [y, kept] = [44 + 46 * k, k < state.q];
      const style = kept ? "first" : "second";
      const end = [1 + ((width - 2) * eigenvalue) / data.eigenvalues[0], y + 22];
      return [
        text(style, [0, y], `λ${SUBSCRIPTS[k]} = ${format(eigenvalue)}`, "eigenvalue"),
        text(`${style}.end`, [width, y], kept ? "kept" : "lost"),
        box(kept ? style : `${style}.pale`, [1, y + 6], end),
        line(style, ...corners([1, y + 6], end), [1, y + 6]),
      ];
    };
    const label = "The eigenvalues of S as bars, each marked kept or lost.";
    return panel(
      { size: [width, 190], label },
      text("ink.bold", [0, 16], "Eigenvalues of S"),
      data.eigenvalues.map(bar),
      text(
        "second.bold",
        [0, 184],
        `Squared residuals: ${format(data.losses[state.q])}`,
      ),
    );
  }

  function controls(data, state) {
    const names = FITS.map((name, q) => `q = ${q}: ${name}`);
    return [
      row(
        choice("What to fit", names, state.q, (q) => ({ q })),
        checkbox("Move the points on to the fit", state.flat, (flat) => ({
          flat,
          animate: { moved: Number(flat) },
        })),
      ),
      row(
        group(
          "Where to look from",
          VIEWS.map((name, k) =>
            button(name, () => lookAlong(data.directions[k], state)),
          ),
        ),
      ),
    ];
  }

  function summary(data, state) {
    const format = createFormatter(data.losses[0]);
    const lost = range(3).slice(state.q);
    const kept = 100 * (1 - data.losses[state.q] / data.losses[0]);
    return [
      `The best ${FITS[state.q]} leaves squared residuals that sum to `,
      value("loss", format(data.losses[state.q])),
      ` = ${lost.map((k) => `λ${SUBSCRIPTS[k]}`).join(" + ")}. It keeps `,
      [value("kept", formatFixed(kept, 1)), "% of the total."],
      data.rows > data.points.length &&
        ` The numbers use all ${data.rows} rows; ${data.points.length} are drawn.`,
    ];
  }

  function panels(data, state, width) {
    if (getPanelWidth(width) === width)
      return [drawScene, drawEigenvalueBars].map((f) => f(data, state, width));
    return [drawScene(data, state, width - 216), drawEigenvalueBars(data, state, 200)];
  }

  /** Choose a view nearly perpendicular to the line and oblique to the plane. */
  function start({ directions: [v1, v2, v3] }) {
    const views = [15, 25, 35].flatMap((tilt) =>
      range(36).map((k) => ({ turn: 10 * k + 5, tilt })),
    );
    const scoreView = (view) => {
      const [a, b, c] = [v1, v2, v3].map((v) =>
        Math.abs(dot(v, getCameraBasis(view).eye)),
      );
      return (
        Math.hypot(a - 0.2, b - 0.7, c - 0.7) +
        0.2 * Math.abs(toUnitVector(2 * view.turn)[0])
      );
    };
    const view = views.reduce((best, each) =>
      scoreView(each) < scoreView(best) ? each : best,
    );
    return { ...view, q: 2, flat: false, moved: 0 };
  }

  return {
    title: "The best point, line and plane",
    hint: "Drag the cloud to turn it (with a finger, start sideways), or select it and use the arrow keys.",
    start,
    controls,
    panels,
    summary,
  };
})();
