/* global base */
/* exported figure */

/** Slide ρ and the scale of X₂, and see the cloud before and after rotation. */
const figure = (() => {
  // prettier-ignore
  const {
    h, dot, times, plus, minus, length, clamp, range, degrees, toUnitVector, formatFixed, lines,
    line, box, circle, text, dots, createTransform, getPanelWidth, panel, row, value, button, slider,
    checkbox,
  } = base;
  const AXIS_LIMIT = 5.6; // of each panel, independent of the sliders
  const TITLE_HEIGHT = 22; // pixels
  const ELLIPSE_RADIUS = 2; // standard deviations

  const findNearestIndex = (list, x) =>
    clamp(Math.round((x - list[0]) / (list[1] - list[0])), 0, list.length - 1);

  /** The precomputed fit for these settings, and the map from white noise to X. */
  function getFit(data, state) {
    const fits = data.fits[state.rho];
    const fit = state.standardised ? fits.at(-1) : fits[state.scale];
    const [before, after, direction, mixing] = fit;
    // A quarter turn of the first direction gives the second, so the cloud is
    // rotated and never reflected. No covariance depends on that choice of sign.
    const axes = [direction, [-direction[1], direction[0]]];
    const tied = Math.abs(after[0] - after[2]) < 1e-9;
    const mix = (w) => [w[0], dot(mixing, w)];
    return {
      before,
      after,
      axes: tied
        ? [
            [1, 0],
            [0, 1],
          ]
        : axes,
      tied,
      mix,
      mixing,
    };
  }

  /** A 2 × 2 covariance matrix, each cell shaded by its size. */
  function drawMatrix(name, [a, b, c], letter, [x, y]) {
    const [cellWidth, cellHeight] = [60, 26];
    const cell = (entry, k) => {
      const corner = [
        x + ((k % 2) - 1) * cellWidth,
        y + Math.floor(k / 2) * cellHeight,
      ];
      const shade = box(
        "data",
        plus(corner, [1, 1]),
        plus(corner, [cellWidth - 1, cellHeight - 1]),
      );
      shade.props.opacity = (0.3 * Math.sqrt(Math.abs(entry) / 5)).toFixed(2);
      const style = k % 3 ? "ink.middle.bold" : "ink.middle";
      return [
        shade,
        text(style, plus(corner, [cellWidth / 2, 18]), formatFixed(entry, 3), name),
      ];
    };
    const bracket = (drawPanel) => {
      const [outer, inner] = [
        x + drawPanel * (cellWidth + 3),
        x + drawPanel * (cellWidth - 3),
      ];
      return [
        [inner, y - 1],
        [outer, y - 1],
        [outer, y + 2 * cellHeight + 1],
        [inner, y + 2 * cellHeight + 1],
      ];
    };
    return [
      text("muted.middle", [x, y - 9], `Covariance of ${letter}`),
      [a, b, b, c].map(cell),
      lines("ink", [bracket(-1), bracket(1)]),
    ];
  }

  function drawPanel(data, state, width, rotated) {
    const { before, after, axes, tied, mix, mixing } = getFit(data, state);
    const height = Math.min(width, 330);
    const bottom = TITLE_HEIGHT + height;
    const centre = [width / 2, TITLE_HEIGHT + height / 2];
    const unit = height / 2 / AXIS_LIMIT;
    const onScreen = createTransform(centre, unit);
    const angle = degrees(Math.atan2(axes[0][1], axes[0][0]));
    const [cos, sin] = toUnitVector(rotated ? state.rotationProgress * angle : 0);
    const at = (x) => onScreen([dot([cos, sin], x), dot([-sin, cos], x)]);
    const noiseToPixels = (w) => at(mix(w));
    const ellipse = range(61).map((k) =>
      noiseToPixels(times(ELLIPSE_RADIUS, toUnitVector(6 * k))),
    );
    const end = Math.min(0.8 * AXIS_LIMIT, AXIS_LIMIT - 22 / unit);
    const axis = (style, k) => [
      line(
        k ? `${style}.dashed.thick` : `${style}.thick`,
        ...[-end, end].map((t) => at(times(t, axes[k]))),
      ),
      text(
        `${style}.halo.middle.bold`,
        plus(at(times(end + 12 / unit, axes[k])), [0, 4]),
        `Z${"₁₂"[k]}`,
      ),
    ];
    const drawOriginalAxis = (edge, name) => [
      line("grid", at(times(-2, edge)), at(times(2, edge))),
      !rotated &&
        text("muted.middle", plus(at(edge), edge[0] ? [-12, 16] : [-13, 15]), name),
    ];
    // The top of the ellipse is at RING × (ρ, scale), so it can set both.
    const top = noiseToPixels(times(ELLIPSE_RADIUS / length(mixing), mixing));
    const getStateAt = (to) => {
      const [x, y] = times(1 / (ELLIPSE_RADIUS * unit), minus(to, centre));
      const rho = findNearestIndex(data.rhos, x);
      return state.standardised
        ? { rho }
        : { rho, scale: findNearestIndex(data.scales, -y) };
    };
    const gestures = {
      drag: getStateAt,
      capturesTouch: (pointer) => length(minus(pointer, top)) < 28,
      onArrowKey: ([right, up]) => ({
        rho: clamp(state.rho + right, 0, data.rhos.length - 1),
        scale: clamp(state.scale + up, 0, data.scales.length - 1),
      }),
    };
    const label = rotated
      ? "The same cloud turned so that Z₁ lies flat, and its diagonal covariance matrix."
      : "The cloud of X₁ and X₂ with its principal axes, and its covariance matrix.";
    const plot = h(
      "svg",
      {
        y: TITLE_HEIGHT,
        width,
        height,
        viewBox: `0 ${TITLE_HEIGHT} ${width} ${height}`,
      },
      box("wash", [0, TITLE_HEIGHT], [width, bottom]),
      drawOriginalAxis([AXIS_LIMIT, 0], "X₁"),
      drawOriginalAxis([0, AXIS_LIMIT], "X₂"),
      dots("data.faint", data.noise.map(noiseToPixels), width < 250 ? 3 : 4.5),
      line("ink", ...ellipse),
      !(tied && !rotated) && [axis("second", 1), axis("first", 0)],
      !rotated && [circle("handle", top, 10), circle("fill.ink", top, 3.5)],
    );
    return panel(
      { size: [width, bottom + 86], label, gestures: rotated ? undefined : gestures },
      plot,
      text("ink.bold", [0, 14], rotated ? "After rotation" : "Before rotation"),
      state.still &&
        !rotated &&
        text(
          "ink.end",
          [width, 14],
          `ρ = ${data.rhos[state.rho]}, scale ${data.scales[state.scale]}`,
        ),
      rotated
        ? drawMatrix("after", after, "Z", [width / 2, bottom + 29])
        : drawMatrix("before", before, "X", [width / 2, bottom + 29]),
    );
  }

  function controls(data, state) {
    const createSlider = (label, name, list, decimals) =>
      slider(
        label,
        formatFixed(list[state[name]], decimals),
        { min: 0, max: list.length - 1, value: state[name] },
        (k) => ({ [name]: k }),
      );
    return [
      row(
        createSlider("Correlation ρ", "rho", data.rhos, 2),
        createSlider("Scale of X₂", "scale", data.scales, 1),
      ),
      row(
        checkbox("Standardise first", state.standardised, (standardised) => ({
          standardised,
        })),
        button("Replay the rotation", () => ({
          rotationProgress: 0,
          animate: { rotationProgress: 1 },
        })),
      ),
    ];
  }

  function summary(data, state) {
    const { before, after, axes, tied } = getFit(data, state);
    const angle = degrees(Math.atan2(axes[0][1], axes[0][0]));
    const trace = ([a, , c]) => `${formatFixed(a, 3)} + ${formatFixed(c, 3)}`;
    return [
      tied
        ? "The variances tie, so any two perpendicular axes will do. "
        : ["The first axis is at ", value("angle", formatFixed(angle, 1)), "°. "],
      `Rotation takes the covariance from ${formatFixed(before[1], 3)} to ${formatFixed(after[1], 3)}`,
      ` and keeps the trace: ${trace(before)} = ${trace(after)} = `,
      [value("trace", formatFixed(after[0] + after[2], 3)), "."],
      state.standardised && " Standardising has undone the scale of X₂.",
    ];
  }

  return {
    title: "Correlation before and after rotation",
    hint: "Use the sliders, or drag the top of the ellipse: sideways for ρ, up and down for the scale.",
    start: (data) => ({
      rho: findNearestIndex(data.rhos, 0.8),
      scale: findNearestIndex(data.scales, 1.5),
      standardised: false,
      rotationProgress: 1,
    }),
    controls,
    panels: (data, state, width) =>
      [false, true].map((rotated) =>
        drawPanel(data, state, getPanelWidth(width, 130), rotated),
      ),
    summary,
  };
})();
