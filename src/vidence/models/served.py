"""Models behind a server, hosted or the user's own. No other module imports pydantic-ai."""

import asyncio
import base64
import io
import json
import os
import re
import threading
import warnings
from functools import cache, cached_property
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic_ai import exceptions as failures
from pydantic_ai.direct import model_request
from pydantic_ai.messages import BinaryContent, ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.settings import ModelSettings

from vidence.errors import ModelError
from vidence.meter import Spend
from vidence.models import prices
from vidence.models.backend import Reply, Request
from vidence.models.replies import Unusable, without_thinking
from vidence.models.specs import Spec, context_tokens, public_url
from vidence.settings import Settings
from vidence.types import Frame

KEYS = {
    "openai": "OPENAI_API_KEY",
    "azure": "AZURE_OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "google": "GOOGLE_API_KEY",
    "deepseek": "DEEPSEEK_API_KEY",
    "ollama": "OLLAMA_API_KEY",
}
REQUEST_BYTES = 15_000_000
LONGEST_SIDE = 1568
BACKOFF_SECONDS = (0.5, 2.0, 8.0, 20.0)
LONGEST_WAIT_SECONDS = 120
THINKING_TOKENS = 6000

_BUSY = (failures.ModelRateLimitError, failures.ModelUnavailableError)


class ServedModel:
    def __init__(self, spec: Spec, settings: Settings) -> None:
        self._spec, self._settings = spec, settings
        self._plain = False  # the server has turned out to refuse schema mode or a temperature
        self._answering = False

    def complete(self, request: Request) -> Reply:
        # A loop of our own serves any thread, also one that is itself running a loop.
        future = asyncio.run_coroutine_threadsafe(self._send(request, _message(request)), _loop())
        try:
            return self._reply(request, future.result())
        except (failures.AgentRunError, failures.UserError) as failure:
            error = self._explained(failure)
        finally:
            future.cancel()
        raise error  # outside the handler, so that the failure, which may quote a key, is not attached

    def reply_tokens(self, max_tokens: int) -> int:
        """The cap that is sent. Thinking counts towards it, so a model that may think gets more."""
        if self._spec.named_small or not (self._spec.own_server or self._thinks):
            return max_tokens
        return max_tokens + min(THINKING_TOKENS, context_tokens(self._spec, self._settings) // 8)

    @cached_property
    def _thinks(self) -> bool:
        profile = infer_provider_class(self._spec.provider).model_profile(self._spec.name) or {}
        unasked = profile.get("thinking_enabled_by_default") or profile.get("thinking_always_enabled")
        return bool(unasked or (self._spec.provider == "google" and profile.get("supports_thinking")))

    @cached_property
    def _model(self) -> Model:
        provider, name, url = self._spec.provider, self._spec.name, self._spec.base_url
        make: Any = infer_provider_class(provider)
        key = _key(provider)
        if not key and not self._spec.own_server:
            raise ModelError(f"{self._spec} needs a key: set {KEYS[provider]}")
        if not (key.isascii() and key.isprintable()):
            raise ModelError(f"{KEYS[provider]} holds characters that no key has: copy the key again")
        warnings.filterwarnings("ignore", category=failures.UnsupportedSettingWarning)
        if provider == "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel

            return AnthropicModel(name, provider=make(base_url=url, api_key=key))
        if provider == "google":
            from pydantic_ai.models.google import GoogleModel

            return GoogleModel(name, provider=make(base_url=url, api_key=key))
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.profiles.openai import OpenAIModelProfile

        if provider == "azure":
            if not url:
                raise ModelError(f"{self._spec} needs an address: set AZURE_OPENAI_ENDPOINT or --base-url")
            return OpenAIChatModel(name, provider=make(azure_endpoint=url, api_key=key))
        profile = None
        if self._spec.own_server and prices.price_usd(self._spec, 0, 0) is None:
            # Not one of OpenAI's behind a proxy. Every such server heeds the older name of the token cap.
            profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False)
        return OpenAIChatModel(name, provider=make(base_url=url, api_key=key or "none"), profile=profile)

    async def _send(self, request: Request, message: ModelRequest) -> ModelResponse:
        plain, tries = self._plain, 0
        while True:
            try:
                response = await self._send_once(request, message, plain)
            except failures.ModelAPIError as failure:
                if not plain and _may_be_about_options(failure):
                    plain = True
                    continue
                wait = _wait_seconds(failure, tries)
                if wait is None:
                    raise
                tries += 1
                await asyncio.sleep(wait)
            else:
                self._plain, self._answering = self._plain or plain, True
                return response

    async def _send_once(self, request: Request, message: ModelRequest, plain: bool) -> ModelResponse:
        model, timeout = self._model, self._settings.timeout
        options = ModelSettings(
            max_tokens=self.reply_tokens(request.max_tokens),
            max_retries=0,  # the three clients' own rules differ, so `_send` retries for all
            timeout=max(timeout, 10),
            request_timeout=timeout,
        )
        if not (plain or self._thinks or self._spec.provider == "anthropic"):  # its API takes no temperature
            options["temperature"] = 0.0
        parameters = ModelRequestParameters()
        if request.schema and not plain and model.profile.get("supports_json_schema_output"):
            shape = OutputObjectDefinition(request.schema.model_json_schema(), request.schema.__name__)
            parameters = ModelRequestParameters(
                output_mode="native", output_object=shape, prompted_output_template=False
            )
        return await model_request(model, [message], model_settings=options, model_request_parameters=parameters)

    def _reply(self, request: Request, response: ModelResponse) -> Reply:
        text = self._without_keys(without_thinking(response.text or ""))
        counted = response.usage.input_tokens
        sent = counted or prices.input_tokens(self._spec, [request.system, *request.parts])
        written = response.usage.output_tokens or prices.text_tokens(response.text or "")
        spend = Spend(sent, written, prices.price_usd(self._spec, sent, written) or 0.0)
        if response.finish_reason == "content_filter":
            raise Unusable("refused", f"{self._spec} refused the request", spend)
        if self._spec.provider == "ollama" and counted and self._was_truncated(request, counted):
            raise Unusable(
                "too long",
                f"{self._spec} cut the prompt to {counted:,} tokens: start Ollama with a larger"
                " OLLAMA_CONTEXT_LENGTH, and set VIDENCE_CONTEXT_TOKENS to the same",
                spend,
            )
        if response.finish_reason == "length":
            raise Unusable("cut short", f"{self._spec} did not finish its reply", spend, text)
        return Reply(text, spend)

    def _was_truncated(self, request: Request, counted: int) -> bool:
        """Ollama's only sign of it: a count that just fills the context, or that no tokenizer could give."""
        texts = [request.system, *(part for part in request.parts if isinstance(part, str))]
        fewest = len(" ".join(texts).split()) * 0.9
        return counted < fewest or abs(counted - context_tokens(self._spec, self._settings)) <= 8

    def _explained(self, failure: Exception) -> Exception:
        spec, said = self._spec, self._quoted(failure)
        where = f"{spec} at {public_url(spec.base_url)}" if spec.base_url else str(spec)
        if isinstance(failure, failures.ContentFilterError):
            return Unusable("refused", f"{spec} refused the request")
        if _is_too_long(failure):
            advice = "set VIDENCE_CONTEXT_TOKENS to its context length, or lower VIDENCE_MAX_IMAGES"
            return Unusable("too long", f"a request was too long for {spec}: {advice}")
        if isinstance(failure, failures.ModelAuthenticationError):
            return ModelError(f"{where} did not accept the key: check {KEYS[spec.provider]}")
        if isinstance(failure, failures.ModelNotFoundError):
            return ModelError(f"{where} was not found: check the name and the base URL ({said})")
        if isinstance(failure, failures.ModelQuotaExceededError):
            return ModelError(f"{where} has no credit or quota left ({said})")
        if isinstance(failure, _BUSY):
            return ModelError(f"{where} is still busy: try later, or lower VIDENCE_CONCURRENCY ({said})")
        if isinstance(failure, failures.ModelRequestRejectedError | failures.UserError):
            return ModelError(f"{where} rejected the request: {said}")
        if isinstance(failure, failures.ModelRequestTimeout | failures.ModelTimeoutError):
            text = f"{where} gave no reply in {self._settings.timeout:g} seconds: raise VIDENCE_TIMEOUT"
        elif isinstance(failure, failures.ModelConnectionError):
            return ModelError(f"cannot reach {where}: check the address, and that the server is running")
        else:
            text = f"{where} failed: {said}"
        # One failure of a server that was answering costs a step. A second in a row ends the run.
        was_answering, self._answering = self._answering, False
        return Unusable("failed", text) if was_answering else ModelError(text)

    def _quoted(self, failure: Exception) -> str:
        """The server's own words, on one line, with nothing that might be a key."""
        body = getattr(failure, "body", None) if isinstance(failure, failures.ModelHTTPError) else None
        for field in ("error", "detail", "message"):
            body = body.get(field, body) if isinstance(body, dict) else body
        text = self._without_keys(str(body or failure))
        text = re.sub(r"https?://\S+", lambda url: public_url(url[0]), text)
        text = re.sub(r"\b(?:sk-|AIza|Bearer |Basic )[\w*.=+/-]+", "[key]", text)
        return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())[:300]

    def _without_keys(self, text: str) -> str:
        url = urlsplit(self._spec.base_url or "")
        login = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
        secrets = [*map(_key, KEYS), url.password or url.username or "", login.partition(":")[2]]
        secrets += [base64.b64encode(login.encode()).decode(), *dict(parse_qsl(url.query)).values()]
        for secret in secrets:
            if len(secret) >= 7:  # shorter ones are stand-ins such as "none", and words of the reply
                text = text.replace(secret, "[key]")
        return text


def _key(provider: str) -> str:
    other = os.environ.get("GEMINI_API_KEY", "") if provider == "google" else ""
    return (os.environ.get(KEYS[provider]) or other).strip()


def _is_too_long(failure: Exception) -> bool:
    too_large = isinstance(failure, failures.ModelHTTPError) and failure.status_code == 413
    return too_large or isinstance(failure, failures.ModelContextWindowExceededError)


def _may_be_about_options(failure: Exception) -> bool:
    """Servers that have no schema mode say so in many ways, so any plain rejection is tried without it."""
    if not isinstance(failure, failures.ModelHTTPError) or _is_too_long(failure):
        return False
    if isinstance(failure, failures.ModelAuthenticationError | failures.ModelQuotaExceededError):
        return False
    named = re.search("response_format|schema|grammar", str(failure.body))
    return failure.status_code in (400, 422, 501) or (failure.status_code == 500 and bool(named))


def _wait_seconds(failure: failures.ModelAPIError, tries: int) -> float | None:
    """How long to wait before the next try, or None to give up."""
    if isinstance(failure, failures.ModelRequestRejectedError | failures.ModelQuotaExceededError):
        return None
    most = len(BACKOFF_SECONDS) if isinstance(failure, _BUSY) else 2
    if isinstance(failure, failures.ModelRequestTimeout | failures.ModelTimeoutError):
        most = 1
    if tries >= most or (failure.retry_after or 0) > LONGEST_WAIT_SECONDS:
        return None
    return BACKOFF_SECONDS[tries] if failure.retry_after is None else failure.retry_after


def _message(request: Request) -> ModelRequest:
    system = request.system
    if request.schema:  # spelt out too, because some servers ignore schema mode without a word
        shape = json.dumps(request.schema.model_json_schema(), ensure_ascii=False, separators=(",", ":"))
        system = f"{system}\n\nReply with one JSON object, and nothing else, that meets this schema: {shape}"
    share = REQUEST_BYTES * 0.7 / max(1, len(request.frames))  # base64 adds a third
    content = [part if isinstance(part, str) else _jpeg(part, share) for part in request.parts if part]
    user = UserPromptPart(content if request.frames else "\n".join(map(str, content)))
    return ModelRequest([SystemPromptPart(system.strip()), user] if system else [user])


def _jpeg(frame: Frame, most_bytes: float) -> BinaryContent:
    image, side = frame.image.copy(), LONGEST_SIDE
    while True:
        image.thumbnail((side, side))
        image.save(file := io.BytesIO(), "JPEG", quality=85)
        if file.tell() <= most_bytes or side < 64:
            return BinaryContent(file.getvalue(), media_type="image/jpeg")
        side = max(image.size) * 3 // 4


_starting = threading.Lock()


def _loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _started_loop()


@cache
def _started_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="vidence-models", daemon=True).start()
    return loop
