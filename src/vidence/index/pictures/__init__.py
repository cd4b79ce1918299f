"""The picture layer."""

from vidence.index.kind import Job, LayerKind, Watcher


def _watch(job: Job) -> Watcher:
    from vidence.index.pictures.sampler import PictureSampler

    return PictureSampler(job.models.pictures, job.span, job.models.cores)


LAYER = LayerKind(
    "picture",
    source="picture",
    holds="pictures",
    recipe=lambda media, settings: f"1 {settings.embedder}" if media.has_picture else None,
    watch=_watch,
)
