// Streamlit calls this on every rerun. The studio outlives them, and is made anew only for other data.
export default function ({ data, parentElement }) {
  const modules = import(`${location.origin}/api/studio/code/main.js`);
  modules.then((main) => main.mount(parentElement, data));
  return () => modules.then((main) => main.unmount());
}
