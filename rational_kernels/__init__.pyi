from .datasets.reader import read_dataset as read_dataset
