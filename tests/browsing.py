"""What the browser tests do alike."""

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_GO = "path => { history.pushState({}, '', path); dispatchEvent(new PopStateEvent('popstate')) }"
_DRAWN = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
_IDLE = "[data-test-script-state=notRunning]"


def keep_socket(page):
    page.on("websocket", lambda socket: setattr(page, "socket", socket))


def go(page, path):
    """As the browser's own history does it, which is far quicker than loading the app again."""

    def finished(frame):
        told = ForwardMsg.FromString(frame)
        return told.HasField("script_finished") and not told.script_finished

    page.wait_for_selector(_IDLE)
    with page.socket.expect_event("framereceived", finished, timeout=60_000):
        page.evaluate(_GO, path)
    # Or the next click may land on the page before.
    page.evaluate(_DRAWN)
    page.wait_for_selector(_IDLE)


def answer(page):
    return page.locator("p[role=status]").first


def drag(page, within, start, end):
    """From and to shares of an element's width and height."""
    within.scroll_into_view_if_needed()
    box = within.bounding_box()
    for at, (x, y) in enumerate((start, end)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        (page.mouse.up if at else page.mouse.down)()
