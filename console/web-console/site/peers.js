// Data channels to the others in a room, met through matchbox's signalling. `page_link.rs` is the other side of this file.

const [SURE, QUICK, MET, LOST, ENTERED, FAILED] = [0, 1, 2, 3, 4, 5];
/** As matchbox makes them, in the order of `SURE` and `QUICK`. */
const CHANNELS = [{ordered: true}, {ordered: false, maxRetransmits: 0}];
const KEEP_ALIVE_MS = 10_000, LONGEST_ENTRY_MS = 15_000, LONGEST_HANDSHAKE_MS = 60_000;
const MOST_PEERS = 40, MOST_UNREAD_BYTES = 64 << 20;
const PEER_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/, NOBODY = "0".repeat(32);

const bytesOfPeer = id => Uint8Array.from(id.replaceAll("-", "").match(/../g), pair => parseInt(pair, 16));
const digitsOf = bytes => Array.from(bytes, byte => byte.toString(16).padStart(2, "0")).join("");

/** An open `peers` device. `wake` hears whenever there is something to read. */
class Room extends Handle {
  /** By the digits of their ids. */
  peers = new Map();
  /** As the desktop's console does, it takes no peer a second time. */
  known = new Set();

  constructor(wake) {
    super(new Entry(new Uint8Array()));
    this.wake = wake;
  }

  report(kind, id, packet = new Uint8Array()) {
    if (this.position === this.entry.size) this.position = this.entry.size = 0;
    const length = new Uint8Array(Uint32Array.of(packet.length).buffer);
    for (const part of [[kind], bytesOfPeer(id), length, packet]) this.entry.write(this.entry.size, part);
  }

  write(bytes) {
    if (this.servers === undefined) return this.enter(JSON.parse(decode(bytes)));
    const channel = this.peers.get(digitsOf(bytes.subarray(1, 17)))?.channels[bytes[0]];
    try {
      channel?.send(bytes.slice(17));
    } catch {
      // It has closed, and the peer is about to be lost.
    }
  }

  enter({url, servers}) {
    this.servers = servers.urls.length > 0 ? [{urls: servers.urls, username: servers.username ?? "", credential: servers.credential ?? ""}] : [];
    const fail = cause => this.report(FAILED, NOBODY, encode(cause));
    const isBarred = location.protocol === "https:" && url.startsWith("ws:");
    const cause = isBarred ? "a page from https:// may reach only wss:// servers, and this computer" : "no game is hosted there, or that is not its secret";
    try {
      this.socket = new WebSocket(url);
    } catch {
      return fail(cause);
    }
    this.socket.onclose = () => fail(cause);
    this.socket.onmessage = ({data}) => this.hear(data).catch(() => {});
    this.patience = setTimeout(() => fail("it does not answer"), LONGEST_ENTRY_MS);
    this.keepAlive = setInterval(() => this.ask("KeepAlive"), KEEP_ALIVE_MS);
  }

  ask(request) {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(request));
  }

  async hear(message) {
    const {IdAssigned: own, NewPeer: newcomer, PeerLeft: leaver, Signal: signal} = JSON.parse(message);
    if (PEER_ID.test(own)) {
      clearTimeout(this.patience);
      // Peers that have met play on if the signalling ends.
      this.socket.onclose = null;
      this.report(ENTERED, own);
    } else if (newcomer) {
      await this.meet(newcomer).describe("Offer");
    } else if (leaver) {
      this.peers.get(leaver.replaceAll("-", ""))?.lose();
    } else if (signal.data.Offer) {
      const peer = this.meet(signal.sender);
      await peer.connection.setRemoteDescription({type: "offer", sdp: signal.data.Offer});
      await peer.describe("Answer");
    } else {
      const {connection} = this.peers.get(signal.sender.replaceAll("-", "")), {Answer: sdp, IceCandidate: candidate} = signal.data;
      if (sdp) await connection.setRemoteDescription({type: "answer", sdp});
      else await connection.addIceCandidate({candidate: JSON.parse(candidate).candidate, sdpMLineIndex: 0});
    }
  }

  meet(id) {
    if (!PEER_ID.test(id) || this.known.has(id) || this.peers.size >= MOST_PEERS) throw new Error("there is no room for it");
    const connection = new RTCPeerConnection({iceServers: this.servers}), key = id.replaceAll("-", "");
    const channels = CHANNELS.map((kind, index) => connection.createDataChannel(`matchbox_socket_${index}`, {...kind, negotiated: true, id: index}));
    const signal = data => this.ask({Signal: {receiver: id, data}});
    let isMet = false;

    const lose = () => {
      if (!this.peers.delete(key)) return;
      connection.close();
      if (isMet) this.report(LOST, id);
    };
    // A packet on one channel may come before the other is said to be open.
    const greet = () => {
      if (!isMet) this.report(MET, id);
      isMet = true;
    };
    channels.forEach((channel, lane) => Object.assign(channel, {
      binaryType: "arraybuffer",
      onopen: () => channels.every(it => it.readyState === "open") && greet(),
      onclose: lose,
      onmessage: ({data}) => {
        if (typeof data === "string" || this.entry.size - this.position > MOST_UNREAD_BYTES) return lose();
        greet();
        this.report(lane, id, new Uint8Array(data));
        this.wake();
      },
    }));
    connection.onicecandidate = ({candidate}) => candidate?.candidate && signal({IceCandidate: JSON.stringify(candidate)});
    connection.onconnectionstatechange = () => connection.connectionState === "failed" && lose();
    setTimeout(() => isMet || lose(), LONGEST_HANDSHAKE_MS);

    async function describe(kind) {
      await connection.setLocalDescription();
      signal({[kind]: connection.localDescription.sdp});
    }
    const peer = {connection, channels, lose, describe};
    this.known.add(id);
    this.peers.set(key, peer);
    return peer;
  }

  close() {
    clearTimeout(this.patience);
    clearInterval(this.keepAlive);
    // The last packets say goodbye, and need a moment to leave.
    setTimeout(() => {
      this.socket?.close();
      this.peers.forEach(peer => peer.lose());
    }, 500);
  }
}
