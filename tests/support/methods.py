"""Replies and readings that the tests of the published methods share."""

from support.scripted import text_of


def see(request):
    """A captioner or viewer that names the colours of the frames it is really given."""
    pixels = [frame.image.getpixel((0, 0)) for frame in request.frames]
    colours = dict.fromkeys(("red", "green", "blue")[pixel.index(max(pixel))] for pixel in pixels)
    return f"A {' then '.join(colours)} wall." if colours else "A summary."


def answer(text="Blue", cited=("0:40-0:45",), source="picture", **more):
    evidence = [{"range": named, "source": source} for named in cited]
    return {"reason": "It was seen.", "found": bool(text), "answer": text, "evidence": evidence} | more


def cited(result):
    return [(item.start, item.end) for item in result.evidence]


def recorded(result, key):
    return [step.data[key] for step in result.trace if key in step.data]


def prompts_for(model, name):
    return [text_of(request) for request in model.asked(name)]
