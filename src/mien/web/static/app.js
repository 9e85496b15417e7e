const $ = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(100 * share)}%`;
const model = await (await fetch("api/model")).json();
$("model").textContent = `Model: ${model.name}`;

let camera = null;
let turn = 0; // rises with each new photo or webcam start, so that late answers are ignored

// Text goes in as text nodes and never as markup: file and class names are the user's.
function element(tag, className, styles, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  for (const [name, value] of Object.entries(styles)) node.style.setProperty(name, value);
  node.append(...children);
  return node;
}

function say(text, isError = false) {
  $("status").textContent = text;
  $("status").classList.toggle("error", isError);
}

function begin(view) {
  camera?.stop();
  $("invitation").hidden = view !== null;
  $("view").hidden = view === null;
  for (const id of ["photo", "video"]) $(id).hidden = id !== view;
  $("boxes").replaceChildren();
  $("faces").replaceChildren();
  return ++turn;
}

function fail(text) {
  begin(null);
  say(text, true);
}

function show({ width, height, faces }, mirrored) {
  $("view").style.setProperty("--ratio", width / height);
  const boxes = [];
  const cards = [];
  faces.forEach((face, index) => {
    const number = String(face.track ?? index + 1);
    const colour = { "--colour": model.colours[face.label] };
    const [x1, y1, x2, y2] = face.box;
    const place = {
      left: `${(100 * (mirrored ? width - x2 : x1)) / width}%`,
      top: `${(100 * y1) / height}%`,
      width: `${(100 * (x2 - x1)) / width}%`,
      height: `${(100 * (y2 - y1)) / height}%`,
    };
    const tag = element("span", "", {}, faces.length > 8 ? number : `${number} ${face.label}`);
    boxes.push(element("div", y1 < 0.07 * height ? "box at-top" : "box", { ...colour, ...place }, tag));
    const rows = model.classes.map((name) => {
      const score = percent(face.scores[name]);
      const bar = element("div", "bar", { "--colour": model.colours[name], "--score": score });
      return element("div", "score", {}, element("span", "", {}, name), bar, element("span", "", {}, score));
    });
    const title = element("h3", "", colour, element("b", "", {}, number), `${face.label} ${percent(face.confidence)}`);
    cards.push(element("article", "face", {}, title, ...rows));
  });
  $("boxes").replaceChildren(...boxes);
  $("faces").replaceChildren(...cards);
  return faces.length === 0 ? "No face found" : faces.length === 1 ? "1 face" : `${faces.length} faces`;
}

async function usePhoto(file) {
  if (!file) return;
  if (file.size > model.max_upload_bytes) {
    return fail(`${file.name} is larger than the limit of ${model.max_upload_bytes / 2 ** 20} MB.`);
  }
  const mine = begin("photo");
  URL.revokeObjectURL($("photo").src);
  $("photo").src = URL.createObjectURL(file);
  const visible = $("photo").decode().then(() => true, () => false);
  say(`Looking at ${file.name}…`);
  try {
    const answer = await (await fetch("api/predict", { method: "POST", body: file })).json();
    const isVisible = await visible;
    if (mine !== turn) return;
    if (answer.error) return fail(`${file.name}: ${answer.error}`);
    $("photo").hidden = !isVisible;
    say(`${show(answer, false)} in ${file.name}.${isVisible ? "" : " This browser cannot display its format."}`);
  } catch {
    if (mine === turn) fail("The server does not answer. Is mien serve still running?");
  }
}

async function useWebcam() {
  if (!navigator.mediaDevices) return fail("Browsers allow the webcam only on localhost or over HTTPS.");
  const mine = begin("video");
  const video = $("video");
  say("Waiting for the webcam…");
  let stream;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: 960 }, facingMode: "user" } });
  } catch (error) {
    return mine === turn && fail(`The webcam cannot be used: ${error.message}`);
  }
  const release = () => stream.getTracks().forEach((track) => track.stop());
  if (mine !== turn) return release();

  const socket = new WebSocket(new URL("api/live", location.href).href.replace(/^http/, "ws"));
  camera = {
    stop() {
      camera = socket.onclose = socket.onmessage = video.srcObject = null;
      socket.close();
      release();
      $("webcam").textContent = "Use the webcam";
    },
  };
  $("webcam").textContent = "Stop the webcam";
  video.srcObject = stream;
  stream.getVideoTracks()[0].onended = () => fail("The webcam was unplugged.");

  // One frame is under way at a time, and it is always the newest, so the boxes never lag.
  const canvas = document.createElement("canvas");
  const answered = [];
  const sendFrame = () => video.requestVideoFrameCallback(() => {
    canvas.width = video.videoWidth;
    canvas.height = video.videoHeight;
    canvas.getContext("2d").drawImage(video, 0, 0);
    canvas.toBlob((frame) => socket.readyState === WebSocket.OPEN && socket.send(frame), "image/jpeg", 0.85);
  });
  socket.onopen = sendFrame;
  socket.onclose = () => fail("The connection to the server was lost.");
  socket.onmessage = (event) => {
    const answer = JSON.parse(event.data);
    if (answer.error) return fail(answer.error);
    sendFrame();
    answered.push(performance.now());
    while (answered[0] < performance.now() - 1000) answered.shift();
    say(`${show(answer, true)} · ${answered.length} frames a second`);
  };
}

$("choose").onclick = $("invitation").onclick = () => $("file").click();
$("file").onchange = () => {
  usePhoto($("file").files[0]);
  $("file").value = "";
};
$("webcam").onclick = () => {
  if (!camera) return useWebcam();
  begin(null);
  say("The webcam is off.");
};
document.onpaste = (event) => usePhoto(event.clipboardData.files[0]);
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  usePhoto(event.dataTransfer.files[0]);
};
