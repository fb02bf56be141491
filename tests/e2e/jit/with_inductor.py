import torch


@torch.compile
def twice(x):
    return x * 2


if __name__ == "__main__":
    print(twice(torch.tensor([21.0, 1.0], device="cuda"))[0].item())
