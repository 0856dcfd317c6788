"""A real model behind the `classifier` policy, with keys, a rate limit and the probing monitor.

leakguard key --caller demo
uvicorn --app-dir examples/classifier serve:app
"""

from fastapi import FastAPI
from pydantic import BaseModel
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

from leakguard import Guard
from leakguard.asgi import GuardMiddleware

model = LogisticRegression(max_iter=2000).fit(*load_digits(return_X_y=True))
app = FastAPI()
app.add_middleware(GuardMiddleware, guard=Guard("classifier"), keys="leakguard-keys.json")


class Picture(BaseModel):
    features: list[float]


@app.post("/predict")
def predict(picture: Picture):
    inputs = [picture.features]
    return {"probs": model.predict_proba(inputs)[0].tolist(), "logits": model.decision_function(inputs)[0].tolist()}
