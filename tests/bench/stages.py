"""The stages of a request, in process."""

from common import FORMATS, LENGTHS, heading, in_process, recording, row


def measure(work):
    """Each stage in milliseconds, and its distance from the processor's limits"""
    files = [recording(work, seconds, suffix) for suffix in FORMATS for seconds in LENGTHS]
    results = in_process("Stage|File|Limit/(Arithmetic|Cache)", *files)
    flops_a_ms = results["Limit/Arithmetic"]["flops"] / results["Limit/Arithmetic"]["real_time"]
    bytes_a_ms = results["Limit/Cache"]["bytes"] / results["Limit/Cache"]["real_time"]
    print(f"The limits: {flops_a_ms / 1e6:.0f} GFLOP/s, and {bytes_a_ms / 1e6:.0f} GB/s.\n")

    heading("Stage", *(f"{seconds} s" for seconds in LENGTHS), "Limit at 10 s", "Times the limit")
    for stage in dict.fromkeys(name.split("/")[1] for name in results if name.startswith("Stage")):
        times = [results[f"Stage/{stage}/{seconds}"]["real_time"] for seconds in LENGTHS]
        usual = results[f"Stage/{stage}/10"]
        least = max(usual["flops"] / flops_a_ms, usual["bytes"] / bytes_a_ms)
        limit = "arithmetic" if least == usual["flops"] / flops_a_ms else "memory"
        row(stage, *times, f"{least:.3f}, {limit}", usual["real_time"] / least)
    for step in ("Decode", "VerifyPlain", "Verify"):
        for suffix in FORMATS:
            times = [results[f"File/{step}/{seconds}s.{suffix}"] for seconds in LENGTHS]
            row(f"{step}, {suffix}", *(result["real_time"] for result in times), "", "")
