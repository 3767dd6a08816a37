"""Support vector machines on a Gram matrix, a kernel object or sparse features."""

from svm.estimators import SVC, SVR, LinearSVC, LinearSVR, OneClassSVM, RankSVM

__all__ = ["SVC", "SVR", "LinearSVC", "LinearSVR", "OneClassSVM", "RankSVM"]
