/* global base */
/* exported figure */

/** Slide the number of components, and compare images with their approximations. */
const figure = (() => {
  // prettier-ignore
  const {
    dot, plus, clamp, range, formatFixed, shapes, corners, box, text, getPanelWidth, panel, row,
    value, slider,
  } = base;
  const IMAGES_PER_PANEL = 5;
  const INITIAL_COMPONENT_COUNT = 10;
  const SHADE_COUNT = 16;
  const IMAGE_GAP = 6; // This and the next two are in CSS pixels.
  const TITLE_HEIGHT = 22;
  const MAX_IMAGE_SIDE = 96;

  const formatComponentCount = (count) => `${count} component${count === 1 ? "" : "s"}`;

  /** The mean image plus the first `componentCount` components of one image. */
  function rebuildImage(data, imageIndex, componentCount) {
    const scores = data.scores[imageIndex].slice(0, componentCount);
    return data.mean.map((mean, index) => mean + dot(scores, data.loadings[index]));
  }

  /** One path for each shade, so that the element count is fixed and small. */
  function drawImage(style, pixels, [height, width], origin, pixelSize) {
    const locate = (x, y) => plus(origin, [x * pixelSize, y * pixelSize]);
    const squaresByShade = range(SHADE_COUNT + 1).map(() => []);
    pixels.forEach((ink, index) => {
      const [x, y] = [index % width, Math.floor(index / width)];
      const shade = Math.round(SHADE_COUNT * clamp(ink, 0, 1));
      squaresByShade[shade].push(corners(locate(x, y), locate(x + 1, y + 1)));
    });
    const paths = range(SHADE_COUNT).map((index) => {
      const path = shapes(`ink.${style}`, squaresByShade[index + 1]);
      path.props.opacity = (index + 1) / SHADE_COUNT;
      return path;
    });
    return [box("wash", origin, locate(width, height)), paths];
  }

  function drawPanel(data, { componentCount }, panelWidth, imageIndices) {
    const [height, width] = data.shape;
    const stride = Math.floor((panelWidth + IMAGE_GAP) / IMAGES_PER_PANEL);
    const side = Math.min(stride - IMAGE_GAP, MAX_IMAGE_SIDE);
    // Whole pixels leave no antialiased seam between neighbouring squares.
    const exactSize = side / Math.max(height, width);
    const pixelSize = Math.floor(exactSize) || exactSize;
    const rowHeight = Math.ceil(TITLE_HEIGHT + height * pixelSize + IMAGE_GAP);
    const drawRow = (style, title, top, getPixels) => [
      text("muted", [0, top + 15], title),
      imageIndices.map((imageIndex, position) => {
        const origin = [position * stride, top + TITLE_HEIGHT];
        return drawImage(style, getPixels(imageIndex), data.shape, origin, pixelSize);
      }),
    ];
    const title = `Rebuilt from ${formatComponentCount(componentCount)}`;
    const numbers = `${imageIndices[0] + 1} to ${imageIndices.at(-1) + 1}`;
    return panel(
      {
        size: [panelWidth, 2 * rowHeight],
        label: `Images ${numbers}, and below them the same, ${title.toLowerCase()}.`,
      },
      drawRow("original", "Original", 0, (index) => data.images[index]),
      drawRow("rebuilt", title, rowHeight, (index) =>
        rebuildImage(data, index, componentCount),
      ),
    );
  }

  function drawPanels(data, state, width) {
    const indices = range(data.images.length);
    return range(Math.ceil(indices.length / IMAGES_PER_PANEL)).map((panelIndex) => {
      const start = panelIndex * IMAGES_PER_PANEL;
      const imageIndices = indices.slice(start, start + IMAGES_PER_PANEL);
      return drawPanel(data, state, getPanelWidth(width), imageIndices);
    });
  }

  return {
    title: "Images rebuilt from their components",
    hint: "Drag the slider, or select it and use the arrow keys.",
    start: (data) => ({
      componentCount: Math.min(INITIAL_COMPONENT_COUNT, data.explained.length - 1),
    }),
    controls: (data, state) => [
      row(
        slider(
          "Components",
          `${state.componentCount}`,
          { min: 0, max: data.explained.length - 1, value: state.componentCount },
          (componentCount) => ({ componentCount }),
        ),
      ),
    ],
    panels: drawPanels,
    summary: (data, { componentCount }) => [
      `With ${formatComponentCount(componentCount)} in place of ${data.mean.length} `,
      "pixels, the proportion of variance explained is ",
      value("explained", `${formatFixed(100 * data.explained[componentCount], 1)}%`),
      ".",
    ],
  };
})();
