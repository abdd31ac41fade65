/* global base */
/* exported figure */

/** Turn the coefficient vector α over a cloud of two variables. */
const figure = (() => {
  // prettier-ignore
  const {
    h, dot, times, plus, minus, length, clamp, range, degrees, toUnitVector, unwrapAngle, formatFixed,
    createFormatter, computeTicks, lines, line, shapes, corners, box, circle, text, dots, arrow, createTransform,
    getPanelWidth, panel, row, group, value, button, slider, checkbox, truncateLabel,
  } = base;
  const [MIN_NORM, MAX_NORM] = [0.25, 2];
  const PROJECTION_LINE_COUNT = 45; // points drawn with their projection line
  const BIN_COUNT = 45;

  const wrapAngle = (angle) => ((angle % 360) + 360) % 360;
  const getAngle = ([x, y]) => wrapAngle(degrees(Math.atan2(y, x)));
  const clampNorm = (size) => clamp(Math.round(20 * size) / 20, MIN_NORM, MAX_NORM);
  const computeVariance = (data, a) =>
    dot(
      a,
      [0, 1].map((j) => dot(data.covariance[j], a)),
    );

  function computeStatistics(data, state) {
    const unit = toUnitVector(state.angle);
    const alpha = times(state.size, unit);
    return {
      unit,
      alpha,
      variance: computeVariance(data, alpha),
      along: computeVariance(data, unit),
      residual: computeVariance(data, [-unit[1], unit[0]]),
      format: createFormatter(data.total),
    };
  }

  function drawCloud(data, state, width) {
    const { unit, alpha } = computeStatistics(data, state);
    const height = Math.min(width, 370);
    const centre = [width / 2, height / 2];
    const at = createTransform(centre, height / 2 - 6);
    const radius = 0.235 * height;
    const alphaToPixels = createTransform(centre, radius);
    const tip = alphaToPixels(alpha);
    const project = (p) => at(times(dot(p, unit), unit));
    const sample = data.points.slice(0, PROJECTION_LINE_COUNT);
    const getStateAt = (to) => {
      const [x, y] = times(1 / radius, minus(to, centre));
      const size = state.isUnitNorm ? 1 : clampNorm(length([x, y]));
      return { angle: wrapAngle(Math.round(getAngle([x, -y]))), size };
    };
    const gestures = {
      drag: getStateAt,
      tap: getStateAt,
      capturesTouch: (pointer) => length(minus(pointer, tip)) < 32,
      onArrowKey: ([right, up]) =>
        up && !state.isUnitNorm
          ? { size: clampNorm(state.size + up / 20) }
          : { angle: wrapAngle(Math.round(state.angle) + up - right) },
    };
    const label =
      "The centred cloud, the unit circle, the arrow α, and each point's " +
      "perpendicular projection on the line of α.";
    const labelPosition = plus(tip, times(25, [-unit[1], -unit[0]]));
    return panel(
      { size: [width, height], label, gestures },
      box("wash", [0, 0], [width, height]),
      line("grid", [0, centre[1]], [width, centre[1]]),
      line("grid", [centre[0], 0], [centre[0], height]),
      text("muted.end", [width - 6, centre[1] - 6], truncateLabel(data.names[0])),
      text("muted", [centre[0] + 6, 16], truncateLabel(data.names[1])),
      dots("data.faint", data.points.map(at), 3.5),
      line("first", at(times(-3, unit)), at(times(3, unit))),
      lines(
        "second",
        sample.map((p) => [at(p), project(p)]),
      ),
      dots("data", sample.map(at), 5),
      dots("first.faint", data.points.map(project), 4),
      dots("first", sample.map(project), 5.5),
      circle("stroke.ink.dashed", centre, radius),
      text("ink.halo.middle", plus(centre, [0, radius + 16]), "‖α‖ = 1"),

      circle("handle", tip, 13),
      arrow("ink", centre, tip),
      text("ink.halo.large.middle", plus(labelPosition, [0, 5]), "α"),
    );
  }

  /** Var(Z) against the angle, at the length chosen and at length 1. */
  function drawVarianceCurve(data, state, at, top) {
    const { variance, format } = computeStatistics(data, state);
    const trace = (size) =>
      range(121).map((k) =>
        at(3 * k, computeVariance(data, times(size, toUnitVector(3 * k)))),
      );
    const marker = at(wrapAngle(state.angle), variance);
    const best = data.variances[0];
    return [
      text(
        "ink.bold",
        [0, 14],
        [
          "Var(Z) = αᵀΣα = ",
          h("tspan", { "data-value": "variance" }, format(variance)),
        ],
      ),
      computeTicks(0, top, 5).map(([y, name]) => [
        line("grid", at(0, y), at(360, y)),
        text("muted.end", plus(at(0, y), [-6, 4]), name),
      ]),
      range(5).map((k) =>
        text("muted.middle", plus(at(90 * k, 0), [0, 16]), `${90 * k}°`),
      ),
      line("ink.dashed", at(0, best), at(360, best)),
      line("muted", ...trace(1)),
      line("first.thick", ...trace(state.size)),
      line("ink.dashed", [1, 30], [24, 30]),
      text("ink", [32, 34], `λ₁ = ${format(best)}, the most when ‖α‖ = 1`),
      line("ink", at(wrapAngle(state.angle), 0), marker),
      circle("handle", marker, 10),
      circle("fill.ink", marker, 4),
    ];
  }

  /** A histogram of Z, on a fixed axis, so that spreads can be compared. */
  function drawHistogram(data, state, width, floor) {
    const { alpha } = computeStatistics(data, state);
    const counts = range(BIN_COUNT).map(() => 0);
    for (const p of data.points) {
      const fraction = (dot(p, alpha) / MAX_NORM + 1) / 2;
      counts[clamp(Math.floor(BIN_COUNT * fraction), 0, BIN_COUNT - 1)] += 1;
    }
    const [step, barScale] = [width / BIN_COUNT, 44 / Math.max(...counts)];
    const bars = counts.map((count, k) =>
      corners([k * step, floor], [(k + 1) * step - 1, floor - barScale * count]),
    );
    return [
      text("ink.bold", [0, floor - 50], "Spread of Z = αᵀX"),
      shapes("first", bars),
      line("muted", [0, floor], [width, floor]),
    ];
  }

  function drawVarianceSplit(data, state, width, y) {
    const { along, residual, format } = computeStatistics(data, state);
    const splitX = (width * along) / data.total;
    return [
      text("ink.bold", [0, y], `Total ${format(data.total)}, at every angle`),
      box("first", [0, y + 8], [splitX, y + 26]),
      box(
        "second.pale",
        [splitX, y + 8],
        [splitX + (width * residual) / data.total, y + 26],
      ),
      line("second", ...corners([splitX, y + 8.5], [width - 1, y + 25.5]), [
        splitX,
        y + 8.5,
      ]),
      text("first", [0, y + 42], `along the line ${format(along)}`),
      text("second.end", [width, y + 42], `residual ${format(residual)}`),
    ];
  }

  function drawCharts(data, state, width) {
    const [left, right, plotTop, floor] = [44, width - 18, 44, 190];
    const top = 1.1 * data.variances[0] * Math.max(1, state.size ** 1.9);
    const at = (angle, y) => [
      left + ((right - left) * angle) / 360,
      floor + ((plotTop - floor) * y) / top,
    ];
    const getAngleAt = ([x]) => ({
      angle: clamp(Math.round((360 * (x - left)) / (right - left)), 0, 359),
    });
    const gestures = {
      drag: getAngleAt,
      tap: (position) => position[1] < floor + 20 && getAngleAt(position),
      onArrowKey: ([dx, up]) => ({
        angle: wrapAngle(Math.round(state.angle) + dx + up),
      }),
    };
    const label =
      "The variance of Z against the angle of α, a histogram of Z, and a bar that " +
      "splits the total into variance along the line and residual.";
    return panel(
      { size: [width, 370], label, gestures },
      drawVarianceCurve(data, state, at, top),
      drawVarianceSplit(data, state, width, 235),
      drawHistogram(data, state, width, 366),
    );
  }

  function controls(data, state) {
    const angle = wrapAngle(state.angle);
    const turnTo = (direction) => () => ({
      isUnitNorm: true,
      animate: { angle: unwrapAngle(state.angle, getAngle(direction)), size: 1 },
    });
    return [
      row(
        slider(
          "Angle",
          `${formatFixed(angle, 1)}°`,
          { min: 0, max: 359, value: angle },
          (to) => ({
            angle: to,
          }),
        ),
        slider(
          "Length ‖α‖",
          formatFixed(state.size, 2),
          { min: MIN_NORM, max: MAX_NORM, step: 0.05, value: state.size },
          (size) => ({ size, isUnitNorm: false }),
        ),
      ),
      row(
        checkbox("Hold α on the unit circle", state.isUnitNorm, (isUnitNorm) =>
          isUnitNorm ? { isUnitNorm, animate: { size: 1 } } : { isUnitNorm },
        ),
        group(
          "Turn α to",
          button("Most variance", turnTo(data.directions[0])),
          button("Least variance", turnTo(data.directions[1])),
        ),
      ),
    ];
  }

  function summary(data, state) {
    const { alpha, variance, along, residual, format } = computeStatistics(data, state);
    return [
      ["α = (", value("alpha", alpha.map((x) => formatFixed(x, 4)).join(", ")), "). "],
      ["Variance along the line ", value("along", format(along))],
      [" + residual ", value("residual", format(residual))],
      [" = ", value("total", format(along + residual)), "."],
      state.size !== 1 &&
        ` Var(Z) = ${formatFixed(state.size, 2)}² × ${format(along)} = ${format(variance)}:` +
          " the length of α changes Var(Z), but not the line.",
      data.rows > data.points.length &&
        ` The numbers use all ${data.rows} rows; ${data.points.length} are drawn.`,
    ];
  }

  return {
    title: "Turn the direction α",
    hint: "Drag the tip of α, or use the sliders. The arrow and its circle have their own scale.",
    start: () => ({ angle: 10, size: 1, isUnitNorm: true }),
    controls,
    panels: (data, state, width) =>
      [drawCloud, drawCharts].map((draw) => draw(data, state, getPanelWidth(width))),
    summary,
  };
})();
