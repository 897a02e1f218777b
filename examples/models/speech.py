"""Speech from a Piper voice. The same seed gives the same WAV file on every device.

    python speech.py "The same bits on every device." speech.wav

Needs `pip install huggingface_hub`, and the program espeak-ng for phonemes. It downloads 64 MB.
"""

import json
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from acl_py.onnx import Session

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"

if __name__ == "__main__":
    text, out = sys.argv[1:]
    model, settings = (hf_hub_download("rhasspy/piper-voices", VOICE + e) for e in ("", ".json"))
    voice = json.loads(Path(settings).read_bytes())
    command = ["espeak-ng", "-q", "--ipa", "-v", voice["espeak"]["voice"], "--stdin"]
    phonemes = " ".join(subprocess.check_output(command, input=text, encoding="utf-8").split())
    numbers = voice["phoneme_id_map"]
    marked = "_".join(["^", *filter(numbers.get, phonemes), "$"])
    ids = [number for phoneme in marked for number in numbers[phoneme]]
    scales = [voice["inference"][name] for name in ("noise_scale", "length_scale", "noise_w")]
    feed = {"input": [ids], "input_lengths": [len(ids)], "scales": scales}
    (samples,) = Session(model, seed=0).run(None, feed)
    with wave.open(out, "wb") as file:
        file.setparams((1, 2, voice["audio"]["sample_rate"], 0, "NONE", ""))
        file.writeframes(np.rint(samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    print(f"{samples.size / voice['audio']['sample_rate']:.1f} s of speech in {out}")
