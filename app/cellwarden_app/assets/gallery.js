function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const grid =
    parentElement.querySelector(".grid") ??
    parentElement.appendChild(element("div", { className: "grid" }));
  const shown = JSON.stringify(data);
  if (grid.shown === shown) return;
  grid.shown = shown;
  grid.replaceChildren(
    ...data.map((tile) => {
      const picture = element("img", { src: tile.picture, alt: tile.place, loading: "lazy" });
      picture.style.aspectRatio = tile.shape;
      const link = element(
        "a",
        { href: tile.href, title: tile.place },
        picture,
        element("div", {}, element("b", {}, tile.title), element("span", {}, tile.aside ?? "")),
        element("small", {}, tile.place),
      );
      link.onclick = (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        setTriggerValue("opened", tile.id);
      };
      return link;
    }),
  );
}
