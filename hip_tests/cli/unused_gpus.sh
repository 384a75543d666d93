# `hipze info` on a made-up machine, whose GPUs no driver offers.
source "$(dirname "$0")/common.sh"

if ! unshare --map-root-user --mount true; then
  echo 'Skipped: the made-up /sys and /dev need a mount namespace, and this system allows none.'
  exit 77
fi
mkdir -p sys/bus/pci/devices dev/dri libraries
touch dev/null

# add ADDRESS CLASS VENDOR MODEL
add() {
  folder=sys/bus/pci/devices/$1
  mkdir "$folder"
  echo "$2" > "$folder/class"
  echo "$3" > "$folder/vendor"
  echo "$4" > "$folder/device"
}
bind_to() { ln -sfn "../../../bus/pci/drivers/$1" "$folder/driver"; }
# An empty file hides the system's library, and does not load.
uninstall() { : > "libraries/$1"; }
install() { cc -shared -xc /dev/null -o "libraries/$1"; }

# Without capabilities, even root is held to a file's mode.
info() {
  env -u ZE_ENABLE_ALT_DRIVERS -u CUDA_VISIBLE_DEVICES HIPZE_DEVICE=cpu "$@" unshare --map-root-user --mount sh -ec '
    mount --bind /dev/null dev/null
    mount --bind sys /sys
    mount --rbind dev /dev
    LD_LIBRARY_PATH=$PWD/libraries exec setpriv --bounding-set=-all --inh-caps=-all "$0" info' "$hipze"
}
# says PATTERN...: the lines about GPUs match these, in order, and there are no others.
says() {
  local lines index=0
  info ${variable:-} > report 2> messages
  mapfile -t lines < <(sed -n '/^Missing:/,$p' report | tail -n +2)
  for pattern in "$@"; do
    [[ ${lines[index++]:-} =~ $pattern ]] || { echo "line $index should match /$pattern/"; cat report; exit 1; }
  done
  ((${#lines[@]} == $#)) || { echo "there should be $# lines"; cat report; exit 1; }
}

add 0000:00:1f.6 0x020000 0x8086 0x15bc # a network card
add 0000:01:00.0 0x030000 0x1a03 0x2000 # a server's console
says

add 0000:03:00.0 0x030000 0x8086 0x56a0
intel='The Intel GPU 8086:56a0 at 0000:03:00.0 is not in use'
uninstall libze_loader.so.1
uninstall libze_intel_gpu.so.1
says "$intel" 'No kernel module.*firmware' 'loader does not load.*apt install libze1' 'driver does not load.*libze-intel-gpu1'
rm libraries/libze_loader.so.1
install libze_intel_gpu.so.1
bind_to vfio-pci
says "$intel" 'vfio-pci holds it'
bind_to i915
mkdir -p "$folder"/drm/{card1,renderD129}
touch dev/dri/renderD128 # another GPU's
says "$intel" '/dev/dri/renderD129 cannot be opened.*container'
touch dev/dri/renderD129
chmod 000 dev/dri/renderD129
says "$intel" '/dev/dri/renderD129 cannot be opened.*usermod -aG render'
chmod 600 dev/dri/renderD129
says "$intel" 'driver does not know it'
variable=ZE_AFFINITY_MASK=3 says "$intel" 'ZE_AFFINITY_MASK=3 may hide it'
rm -r "$folder"

add 0000:41:00.0 0x030200 0x10de 0x2330
nvidia='The NVIDIA GPU 10de:2330 at 0000:41:00.0 is not in use'
bind_to nouveau
uninstall libcuda.so.1
says "$nvidia" 'nouveau holds it' 'library does not load.*libcuda.so.1'
bind_to nvidia
install libcuda.so.1
says "$nvidia" '/dev/nvidiactl cannot be opened.*--gpus all'
touch dev/nvidiactl
says "$nvidia" 'compute capability 7.0'
