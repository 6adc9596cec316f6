"""A small order service: FastAPI in front of Redis."""

import os
from typing import Annotated

from fastapi import Depends, FastAPI, Header, HTTPException, Response
from redis import Redis

app = FastAPI()
orders = Redis.from_url(os.environ["REDIS_URL"])


def check_token(authorization: Annotated[str, Header()] = "") -> None:
    if authorization != f"Bearer {os.environ['API_TOKEN']}":
        raise HTTPException(401)


@app.get("/health")
def health(response: Response) -> dict[str, object]:
    response.headers["Cache-Control"] = "no-store"
    orders.ping()
    return {"status": "ok", "database": {"status": "ok"}}


@app.get("/orders", dependencies=[Depends(check_token)])
def count_orders() -> dict[str, object]:
    return {"count": orders.dbsize()}


@app.get("/orders/latest")
def latest_order() -> dict[str, object]:
    return {"id": 1}


@app.get("/orders/{number}")
def read_order(number: int) -> dict[str, object]:
    if not orders.exists(f"order:{number}"):
        raise HTTPException(404, "no such order")
    return {"id": number}


@app.delete("/orders/{number}")
def cancel_order(number: int) -> None:
    orders.delete(f"order:{number}")


@app.get("/search")
def search(word: str) -> list[str]:
    return [word]
