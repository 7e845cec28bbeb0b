// What any Linux knows of its loopback interface and of the connections on it.
using System;
using System.Linq;
using System.Net;
using System.Net.NetworkInformation;
using System.Net.Sockets;

NetworkInterface loopback = NetworkInterface.GetAllNetworkInterfaces().Single(i => i.NetworkInterfaceType == NetworkInterfaceType.Loopback);
IPInterfaceProperties properties = loopback.GetIPProperties();
Console.WriteLine($"{loopback.Name} {loopback.OperationalStatus} {loopback.GetPhysicalAddress()} {loopback.Speed} {loopback.SupportsMulticast}");
Console.WriteLine($"{properties.GetIPv4Properties().Index == NetworkInterface.LoopbackInterfaceIndex} {properties.GetIPv4Properties().Mtu >= 1500}");

IPGlobalProperties global = IPGlobalProperties.GetIPGlobalProperties();
foreach (UnicastIPAddressInformationCollection addresses in new[] { properties.UnicastAddresses, global.GetUnicastAddresses() })
{
    UnicastIPAddressInformation own = addresses.First(a => a.Address.Equals(IPAddress.Loopback));
    Console.WriteLine($"{own.Address}/{own.PrefixLength} {own.IPv4Mask}");
}
var byInterface = NetworkInterface.GetAllNetworkInterfaces().SelectMany(i => i.GetIPProperties().UnicastAddresses).Select(a => Convert.ToHexString(a.Address.GetAddressBytes()));
Console.WriteLine(byInterface.ToHashSet().SetEquals(global.GetUnicastAddresses().Select(a => Convert.ToHexString(a.Address.GetAddressBytes()))));

using var listener = new TcpListener(IPAddress.Loopback, 0);
listener.Start();
using var client = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
client.Connect(listener.LocalEndpoint);
using Socket server = listener.AcceptSocket();
Console.WriteLine($"{global.GetActiveTcpListeners().Contains(listener.LocalEndpoint)} {StateOf(server)}");
client.Shutdown(SocketShutdown.Send);
Console.WriteLine($"{server.Receive(new byte[1])} {StateOf(server)}");

var readable = new System.Collections.Generic.List<Socket> { client, server };
Socket.Select(readable, null, null, 0);
Console.WriteLine(readable.Single() == server);

using var datagrams = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
try { datagrams.GetSocketOption(SocketOptionLevel.IP, SocketOptionName.AddMembership); }
catch (SocketException e) { Console.WriteLine(e.SocketErrorCode); }
Console.Write(datagrams.DontFragment);
foreach (bool setting in (bool[])[true, false])
{
    const int MtuDiscovery = 10;
    var mode = new byte[4];
    datagrams.DontFragment = setting;
    datagrams.GetRawSocketOption(0, MtuDiscovery, mode);
    Console.Write($" {datagrams.DontFragment} {mode[0]}");
}
Console.WriteLine();
foreach (SocketOptionName step in (SocketOptionName[])[SocketOptionName.AddSourceMembership, SocketOptionName.DropSourceMembership])
{
    datagrams.SetSocketOption(SocketOptionLevel.IP, step, (byte[])[232, 1, 1, 1, 127, 0, 0, 1, 127, 0, 0, 1]);
    Console.WriteLine($"option {(int)step} is set");
}

TcpState StateOf(Socket socket) =>
    global.GetActiveTcpConnections().First(c => c.LocalEndPoint.Equals(socket.LocalEndPoint) && c.RemoteEndPoint.Equals(socket.RemoteEndPoint)).State;
