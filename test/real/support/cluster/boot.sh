# Boots a Kubernetes of one node, in the shell of machine.mjs. The working folder has the programs.
# Its network has no route out, and all that it writes is in memory.

# The node's address is one that is kept for documentation.
NODE=192.0.2.1
mount --make-rshared /
for folder in /run /var/lib /var/log; do mount -t tmpfs -o mode=755 tmpfs $folder; done
mkdir -p /run/programs /run/cluster/cni /var/lib/volumes
mount --no-canonicalize --bind . /run/programs
mount -t tmpfs tmpfs /tmp
cd /run/cluster
export HOME=/run/cluster PATH=/run/programs/bin:/run/programs/debian/usr/bin:$PATH
hostname node
ip link set lo up
ip address replace $NODE/32 dev lo

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /O=system:masters/CN=cluster \
  -addext "subjectAltName=IP:127.0.0.1,IP:$NODE" -keyout key.pem -out cert.pem 2>/var/log/openssl
for user in admin person stranger; do openssl rand -hex 16 > $user.token; done
cat > tokens.csv <<END
$(cat admin.token),admin,1,system:masters
$(cat person.token),person,2
$(cat stranger.token),stranger,3
END
cat > kubeconfig <<END
clusters: [{ name: c, cluster: { server: 'https://127.0.0.1:6443', certificate-authority: $PWD/cert.pem } }]
users: [{ name: u, user: { tokenFile: $PWD/admin.token } }]
contexts: [{ name: c, context: { cluster: c, user: u } }]
current-context: c
END

cat > cni/10-pods.conflist <<END
{ "cniVersion": "1.0.0", "name": "pods",
  "plugins": [{ "type": "ptp", "ipam": { "type": "host-local", "subnet": "198.51.100.0/24" } }] }
END
cat > containerd.toml <<END
version = 2
# The first writes to /opt, and the others look for kernel modules or devices.
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs", "io.containerd.snapshotter.v1.zfs",
  "io.containerd.snapshotter.v1.btrfs", "io.containerd.snapshotter.v1.devmapper"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$IMAGE"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
cni = { bin_dir = "/run/programs/debian/usr/lib/cni", conf_dir = "$PWD/cni" }
END
: > resolv.conf
cat > kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates: { KubeletInUserNamespace: true }
address: $NODE
healthzPort: 0
authentication: { anonymous: { enabled: false }, x509: { clientCAFile: $PWD/cert.pem } }
resolvConf: $PWD/resolv.conf
volumePluginDir: $PWD/plugins
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
makeIPTablesUtilChains: false
localStorageCapacityIsolation: false
evictionHard: { memory.available: 1Mi }
imageGCHighThresholdPercent: 100
END

serve() { "$@" < /dev/null > /var/log/$1 2>&1 & }
serve containerd --config containerd.toml
serve etcd --data-dir /var/lib/etcd --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
  --listen-peer-urls http://127.0.0.1:2380
serve kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 --advertise-address $NODE \
  --tls-cert-file cert.pem --tls-private-key-file key.pem --token-auth-file tokens.csv --authorization-mode RBAC \
  --service-account-issuer https://127.0.0.1:6443 --service-account-key-file cert.pem \
  --service-account-signing-key-file key.pem --service-cluster-ip-range 203.0.113.0/24 \
  --kubelet-preferred-address-types InternalIP --kubelet-client-certificate cert.pem --kubelet-client-key key.pem

await() { for _ in $(seq 600); do "$@" > /var/log/awaited 2>&1 && return; sleep 0.2; done; tail -n 5 /var/log/* 2>&1; return 1; }
export KUBECONFIG=$PWD/kubeconfig
await ctr --namespace k8s.io images import /run/programs/image.tar
await kubectl get --raw /readyz
serve kube-scheduler --kubeconfig kubeconfig --secure-port 0 --leader-elect=false
serve kube-controller-manager --kubeconfig kubeconfig --secure-port 0 --leader-elect=false --root-ca-file cert.pem \
  --flex-volume-plugin-dir $PWD/plugins
serve kubelet --kubeconfig kubeconfig --config kubelet.yaml --node-ip $NODE

# Local volumes stand in for a provisioner. A new one is empty and root's, as a new disk is.
{
  echo '---
{ apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: kubernetes.io/no-provisioner,
    volumeBindingMode: WaitForFirstConsumer,
    metadata: { name: local, annotations: { storageclass.kubernetes.io/is-default-class: "true" } } }'
  for n in $(seq 40); do
    mkdir /var/lib/volumes/$n
    echo "---
{ apiVersion: v1, kind: PersistentVolume, metadata: { name: volume-$n }, spec: { storageClassName: local,
  capacity: { storage: 20Gi }, accessModes: [ReadWriteOnce], local: { path: /var/lib/volumes/$n },
  nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: kubernetes.io/hostname, operator: Exists }] }] } } } }"
  done
} | kubectl create --validate=false --filename - > /dev/null
await kubectl wait --for condition=Ready node/node
await kubectl get serviceaccount default
