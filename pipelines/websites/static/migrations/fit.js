// A frame in `.fitted` is laid out at least `data-width` pixels wide, or as wide as its page needs, and scaled to its box.
const MAX_FITTED_WIDTH = 1800;

function fit(frame) {
  const box = frame.parentElement;
  const layOut = (width) => {
    const scale = box.clientWidth / width;
    Object.assign(frame.style, { width: `${width}px`, height: `${box.clientHeight / scale}px`, transform: `scale(${scale})` });
  };
  layOut(Math.max(box.clientWidth, frame.dataset.width));
  const page = frame.contentDocument?.scrollingElement;
  const beyond = page ? page.scrollWidth - page.clientWidth : 0;
  if (beyond > 0) layOut(Math.max(frame.offsetWidth, Math.min(frame.offsetWidth + beyond + 16, MAX_FITTED_WIDTH)));
}

const fitAll = () => document.querySelectorAll(".fitted > iframe").forEach(fit);
document.addEventListener("load", ({ target }) => target.matches(".fitted > iframe") && fit(target), true);
addEventListener("resize", fitAll);
fitAll();
