from .estimators import SVC as SVC
from .estimators import SVR as SVR
from .estimators import LinearSVC as LinearSVC
from .estimators import LinearSVR as LinearSVR
from .estimators import OneClassSVM as OneClassSVM
from .estimators import RankSVM as RankSVM
