"""The tools with which an agent finds evidence for itself. It reads their docstrings and field descriptions."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any

from mcp.server.mcpserver import Context, Image
from pydantic import Field

from vidence.answering.tools.look import MOST_FRAMES
from vidence.answering.tools.results import Result, quoted
from vidence.base.errors import InputError
from vidence.base.prompt_injection import addresses_reader
from vidence.base.times import format_time
from vidence.base.types import Coverage, Frame, Hit, Source
from vidence.library import Library
from vidence.library.looking import USUAL_COUNT, Sampling
from vidence.library.scope import Scope
from vidence.library.toolbox import Toolbox
from vidence.mcp_server.access import Access
from vidence.mcp_server.arguments import Offset, Region, Time, Video, Videos
from vidence.mcp_server.calls import Call, Calls
from vidence.mcp_server.replies import bounded, fitted, page, pictures, prose
from vidence.media.stills import GivenPicture

_MOST_SINGLE_FRAMES, _MOST_QUERIES, _MOST_WARNINGS = 12, 6, 5
_PAGE_TOKENS, _COVERAGE_CHARACTERS = 4000, 3000

Sources = Annotated[Source | Sequence[Source], Field(description="Only this source, or these")]


class EvidenceTools:
    def __init__(self, library: Library, access: Access, calls: Calls) -> None:
        self._library, self._access, self._calls = library, access, calls

    async def overview(
        self,
        context: Context,
        video: Annotated[
            str | None, Field(description="A file or a folder. Leave it out for all that `list` shows")
        ] = None,
        start: Time = None,
        end: Time = None,
        sheet: Annotated[bool, Field(description="False for the text alone")] = True,
    ) -> Any:
        """See what a stretch holds, from a minute to many hours: chapters and shots as text, and one labelled sheet.

        It says what is black, has no speech or is unread. Start here, and ask again of a shorter stretch for detail.
        """

        def work(job: Call) -> Any:
            files = self._access.videos([] if video is None else [video])
            seen = self._library.overview(files, start=start, end=end, sheet=sheet, on_step=job.on_step, stop=job.stop)
            return [prose(seen.text), *pictures([("The sheet", seen.sheet)] if seen.sheet else [])]

        return await self._calls.run(context, work, "overview", video, start, end, sheet)

    async def search(
        self,
        context: Context,
        query: Annotated[
            str | Annotated[Sequence[str], Field(max_length=_MOST_QUERIES)],
            Field(description='What would be seen, said or written, as "a red van at a gate". In a list, one a scene'),
        ] = "",
        videos: Videos = (),
        top: Annotated[int, Field(ge=1, le=50, description="How many moments to give for each query")] = 10,
        start: Time = None,
        end: Time = None,
        every: Annotated[bool, Field(description="Each occurrence in time order, checked by a model. Slower")] = False,
        region: Region = None,
        like: Annotated[
            str | None, Field(description="Find what looks like this: a picture in the allowed folders, or a video")
        ] = None,
        like_at: Annotated[float | str | None, Field(description="If `like` is a video, the time of its frame")] = None,
        source: Sources = (),
        exact: Annotated[
            bool, Field(description="Every place where these very words or digits are said or written, in time order")
        ] = False,
        offset: Offset = 0,
        sheet: Annotated[bool, Field(description="Also show the picture hits of a plain search on one sheet")] = False,
    ) -> Any:
        """Find moments by picture, speech and screen text, best first. Describe the scene; do not ask the question.

        The nearest moments come back even when none matches: under a score of 0.5 doubt them, and look with `frames`.
        A hit's `also` holds what else matched in the same seconds.
        """
        phrases = [query] if isinstance(query, str) else list(query)
        sources = [source] if isinstance(source, str) else list(source)
        where: dict[str, Any] = {"start": start, "end": end, "region": region}
        is_plain = not (exact or every or like or like_at is not None)

        def ranked(job: Call) -> Any:
            scope = Scope(self._access.videos(videos), **where)
            searched = self._toolbox(job).search(
                phrases, scope, sources=sources, top=top, offset=offset, pictured=sheet
            )
            found = searched.found
            hits = [
                _record(match.hit) | {"query": one.phrase if len(phrases) > 1 else None}
                for one in found.phrases
                for match in one.matches
            ]
            following = offset + top if any(one.more for one in found.phrases) else None
            record = {"hits": hits, "next_offset": following, **_beside(searched.coverage, searched.warnings)}
            return [bounded(record), *_pictures_of(found)]

        def listed(job: Call) -> str:
            if len(phrases) > 1 or sheet:
                raise InputError("`exact`, `every` and `like` take one query, and give no sheet")
            files, picture = self._access.videos(videos), self._picture(like, like_at)
            how: dict[str, Any] = {"like": picture, "top": top, "every": every, "source": sources, "exact": exact}
            result = self._library.search("".join(phrases), files, **how, **where, on_step=job.on_step, stop=job.stop)
            return page("hits", [*map(_record, result.hits)], offset, **_beside(result.coverage, result.warnings))

        request = phrases, videos, top, where, every, like, like_at, sources, exact, offset, sheet
        return await self._calls.run(context, ranked if is_plain else listed, "search", *request)

    async def read(
        self,
        context: Context,
        video: Annotated[str, Field(description="A file or a folder")],
        start: Time = None,
        end: Time = None,
        source: Sources = (),
        offset: Annotated[int, Field(ge=0, description="As the reply before says")] = 0,
    ) -> Any:
        """Read speech and screen text on one timeline, a page at a time."""

        def work(job: Call) -> str:
            scope, sources = (
                Scope(self._access.videos([video]), start, end),
                [source] if isinstance(source, str) else source,
            )
            return prose(self._toolbox(job).read(scope, sources, offset, _PAGE_TOKENS).text)

        return await self._calls.run(context, work, "read", video, start, end, source, offset)

    async def frames(
        self,
        context: Context,
        video: Video,
        times: Annotated[
            Sequence[float | str],
            Field(max_length=_MOST_SINGLE_FRAMES, description='Seconds, or "1:23". Each gives an image of its own'),
        ] = (),
        max_side: Annotated[int, Field(ge=64, le=1920, description="Longest side of a single frame, in pixels")] = 768,
        start: Time = None,
        end: Time = None,
        count: Annotated[
            int | None,
            Field(
                ge=1, le=MOST_FRAMES, description=f"Frames to spread from start to end, on one sheet ({USUAL_COUNT})"
            ),
        ] = None,
        region: Region = None,
        text: Annotated[bool, Field(description="Also read the text in each frame afresh")] = False,
    ) -> Any:
        """Look at a stretch as one labelled sheet, with no near-duplicates, or at single `times`. It needs no index.

        For small detail, give one time and a `region`: it is cut from the picture at its full size.
        """

        def work(job: Call) -> Any:
            file, sampling = self._access.video(video), Sampling(tuple(times), start, end, count)
            if sampling.is_stretch:
                view = self._toolbox(job).look(file, sampling, Scope(region=region), text, max_side)
                return [prose(view.text), *_pictures_of(view)]
            if not times:
                raise InputError("give `times`, or a stretch with `start`, `end` and `count`")
            frames = self._library.frames(file, times, max_side=max_side, region=region, text=text)
            return pictures([(_caption(frame), frame.image) for frame in frames])

        return await self._calls.run(context, work, "frames", video, times, max_side, start, end, count, region, text)

    async def tracks(
        self,
        context: Context,
        video: Annotated[str, Field(description="A file, or a camera's folder")],
        start: Time = None,
        end: Time = None,
        labels: Annotated[Sequence[str], Field(description='Only these, such as "person" or "van"')] = (),
        region: Region = None,
        offset: Annotated[int, Field(ge=0, description="As the reply before says")] = 0,
    ) -> Any:
        """List who and what comes, stops and leaves on a fixed camera, with one sheet of numbered close-ups.

        The sheet tells one that comes back from a new one. It is slow the first time: keep the stretch short.
        """

        def work(job: Call) -> Any:
            scope = Scope(self._access.videos([video]), start, end, region=region)
            tracked = self._toolbox(job).tracks(scope, labels, offset)
            return [prose(tracked.text), *_pictures_of(tracked)]

        return await self._calls.run(context, work, "tracks", video, start, end, labels, region, offset)

    def _toolbox(self, job: Call) -> Toolbox:
        return Toolbox(self._library, job.on_step, job.stop)

    def _picture(self, name: str | None, time: float | str | None) -> GivenPicture | None:
        if time is None:
            return self._access.file(name) if name else None
        if not name:
            raise InputError("`like_at` is a time in the video that `like` names: give both")
        return self._library.frames(self._access.video(name), [time])[0].image


def _record(hit: Hit) -> dict[str, Any]:
    also = [_record(other) | {"video": None} for other in hit.also]
    return asdict(hit) | {"addresses_a_model": addresses_reader(hit.text) or None, "also": also or None}


def _beside(coverage: Coverage, warnings: Sequence[str]) -> dict[str, Any]:
    """What goes with the hits, and must leave them room."""
    record: dict[str, Any] = fitted({"coverage": coverage, "warnings": warnings}, _COVERAGE_CHARACTERS)
    return record


def _caption(frame: Frame) -> str:
    caption = f"Frame at {frame.time:.3f} s ({format_time(frame.time)})"
    if frame.text is None:
        return caption
    return prose(f"{caption}, in which {f'{quoted(frame.text)} was' if frame.text else 'no text was'} read")


def _pictures_of(result: Result) -> list[str | Image]:
    return pictures([(picture.caption, picture.frame.image) for picture in result.pictures])
