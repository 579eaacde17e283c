// Streamlit calls this on every rerun. The editor outlives them.
export default function ({ data, parentElement, setStateValue }) {
  import(`${location.origin}/api/studio/code/intervals.js`).then(({ IntervalEditor }) => {
    parentElement.editor ??= new IntervalEditor(parentElement, data);
    parentElement.editor.update(data, (strokes) => setStateValue("strokes", strokes));
  });
}
